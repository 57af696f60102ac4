"""Exports as the pages and the API send them. A card shows no single label, so it seals none."""

from django.http import Http404
from django.http.response import HttpResponseBase

from annotation.blindness import visible_items
from annotation.cards import data_card
from annotation.exporting import TABLE_FORMATS, dataset_export, dataset_folder, study_export, zipped
from annotation.models import Dataset, Study
from parlascope.accounts.models import User
from parlascope.downloads import download


def of_study(
    study: Study, viewer: User, extension: str, *, with_unlabelled: bool, each_label: bool, with_card: bool
) -> HttpResponseBase:
    if extension == "md":
        return download([data_card(study, visible_items(study, viewer)).encode()], f"{study} card", "md")
    if extension not in TABLE_FORMATS:
        raise Http404
    export = study_export(study, viewer, with_unlabelled=with_unlabelled, each_label=each_label)
    if with_card:
        files = {f"data.{extension}": b"".join(export.chunks(extension)), "README.md": export.card().encode()}
        return download([zipped(files)], export.name, "zip")
    return download(export.chunks(extension), export.name, extension)


def of_dataset(dataset: Dataset, viewer: User, extension: str) -> HttpResponseBase:
    if extension == "md":
        return download([dataset.card.encode()], f"{dataset.study} v{dataset.version} card", "md")
    if extension not in (*TABLE_FORMATS, "zip"):
        raise Http404
    export = dataset_export(dataset, viewer)
    chunks = [zipped(dataset_folder(export))] if extension == "zip" else export.chunks(extension)
    return download(chunks, export.name, extension)
