"""Write, upload and download term lists."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from biasapp.forms import SpecificationForm, SpecificationUploadForm
from biasapp.methods.specification import Specification
from biasapp.methods.specification_files import BUILT_IN, FORMATS, read_specification, specification_bytes
from biasapp.models import SavedSpecification
from biasapp.saved_specifications import all_specifications, named_specification, save_specification
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.downloads import download
from parlascope.forms import errors_shown_in, submitted
from parlascope.uploads import upload_folder


@researchers_only
def specification_list(request: SignedInRequest) -> HttpResponse:
    form = SpecificationUploadForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form), upload_folder() as uploads:
            specification = read_specification(uploads.save([form.cleaned_data["file"]])[0])
            return _saved(request, save_specification(specification, request.user, form.cleaned_data["name"]))
    context = {"specifications": all_specifications(), "built_in": BUILT_IN, "form": form}
    return render(request, "biasapp/specifications.html", context)


@researchers_only
def edit(request: SignedInRequest) -> HttpResponse:
    """The paper's lists, and other people's, open as a copy."""
    name = request.GET.get("name", "")
    specification = _named(name) if name else None
    saved = SavedSpecification.objects.filter(name=name).first()
    own = saved if saved and saved.may_be_changed_by(request.user) else None
    if own and "delete" in request.POST:
        own.delete()
        messages.success(request, f"“{name}” is deleted. Analyses that used it keep their copy.")
        return redirect("biasapp:specifications")
    form = SpecificationForm(submitted(request)[0], specification, name if own or not name else f"{name}, my version")
    if form.is_valid():
        with errors_shown_in(form):
            return _saved(request, save_specification(form.specification(), request.user, replacing=own))
    return render(request, "biasapp/editor.html", {"form": form, "specification": specification, "own": own})


@researchers_only
def export(request: SignedInRequest, extension: str) -> HttpResponseBase:
    if extension not in FORMATS:
        raise Http404
    specification = _named(request.GET.get("name", ""))
    return download([specification_bytes(specification, extension)], specification.name, extension)


def _named(name: str) -> Specification:
    if specification := named_specification(name):
        return specification
    raise Http404


def _saved(request: SignedInRequest, saved: SavedSpecification) -> HttpResponse:
    messages.success(request, f"“{saved}” is saved.")
    return redirect(saved)
