"""Exports as the pages and the API send them."""

from django.http import Http404
from django.http.response import HttpResponseBase

from annotation.exports.files import TABLE_FORMATS, dataset_export, dataset_folder, dataset_name, study_export, zipped
from annotation.exports.requests import ExportRequest
from annotation.labels.blindness import require_final
from annotation.models import Dataset, Study
from parlascope.accounts.models import User
from parlascope.ui.downloads import download


def of_study(study: Study, viewer: User, extension: str, wanted: ExportRequest) -> HttpResponseBase:
    if extension not in (*TABLE_FORMATS, "md"):
        raise Http404
    export = study_export(study, viewer, wanted)
    if extension == "md":
        return download([export.card().encode()], f"{export.name} card", "md")
    if wanted.card:
        files = {f"data.{extension}": b"".join(export.chunks(extension)), "README.md": export.card().encode()}
        return download([zipped(files)], export.name, "zip")
    return download(export.chunks(extension), export.name, extension)


def of_dataset(dataset: Dataset, viewer: User, extension: str) -> HttpResponseBase:
    if extension == "md":
        require_final(dataset.study, viewer)
        return download([dataset.card.encode()], f"{dataset_name(dataset)} card", "md")
    if extension not in (*TABLE_FORMATS, "zip"):
        raise Http404
    export = dataset_export(dataset, viewer)
    chunks = [zipped(dataset_folder(export))] if extension == "zip" else export.chunks(extension)
    return download(chunks, export.name, extension)
