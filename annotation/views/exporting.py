from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.access import for_leads
from annotation.blindness import hidden_count, visible_items
from annotation.cards import data_card
from annotation.datasets import freeze
from annotation.exporting import TABLE_FORMATS, dataset_export, dataset_folder, study_export, zipped
from annotation.models import Study
from parlascope.accounts.access import SignedInRequest
from parlascope.downloads import download
from parlascope.forms import errors_as_messages


@for_leads
def exports(request: SignedInRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            latest, dataset = study.datasets.first(), freeze(study)
            messages.success(
                request,
                f"Nothing has changed since version {dataset.version}."
                if dataset == latest
                else f"Froze version {dataset.version}.",
            )
        return redirect("annotation:exports", study.pk)
    context = {
        "study": study,
        "datasets": study.datasets.all(),
        "shapes": [
            ("Labelled sentences", ""),
            ("All sentences, labelled or not", "?all"),
            ("A row for each annotator's label", "?each"),
            ("Labelled sentences in a ZIP with their data card", "?card"),
        ],
        "formats": TABLE_FORMATS,
        "open": study.open_disagreements().count(),
        "hidden": hidden_count(study, request.user),
    }
    return render(request, "annotation/exports.html", context)


@for_leads
def card(request: SignedInRequest, study: Study) -> HttpResponse:
    return render(
        request, "annotation/card.html", {"study": study, "card": data_card(study, visible_items(study, request.user))}
    )


@for_leads
def export_study(request: SignedInRequest, study: Study, extension: str) -> HttpResponseBase:
    if extension == "md":
        return _send_card(data_card(study, visible_items(study, request.user)), study.name)
    if extension not in TABLE_FORMATS:
        raise Http404
    export = study_export(study, request.user, with_unlabelled="all" in request.GET, each_label="each" in request.GET)
    with errors_as_messages(request):
        if "card" in request.GET:
            files = {f"data.{extension}": b"".join(export.chunks(extension)), "README.md": export.card().encode()}
            return download([zipped(files)], export.name, "zip")
        return download(export.chunks(extension), export.name, extension)
    return redirect("annotation:exports", study.pk)


@for_leads
def export_dataset(request: SignedInRequest, study: Study, version: int, extension: str) -> HttpResponseBase:
    dataset = get_object_or_404(study.datasets, version=version)
    if extension == "md":
        return _send_card(dataset.card, f"{study} v{version}")
    if extension not in (*TABLE_FORMATS, "zip"):
        raise Http404
    with errors_as_messages(request):
        export = dataset_export(dataset, request.user)
        if extension == "zip":
            return download([zipped(dataset_folder(export))], export.name, extension)
        return download(export.chunks(extension), export.name, extension)
    return redirect("annotation:exports", study.pk)


def _send_card(card: str, name: str) -> HttpResponseBase:
    """A card shows no single label, so it seals none."""
    return download([card.encode()], f"{name} card", "md")
