"""The list of studies, and the two ways to begin one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation import drawing, importing, studies
from annotation.forms import ImportForm, SampleForm, SchemeForm
from annotation.methods.seeds import seed_counts
from annotation.models import Study
from annotation.views.waiting import follow
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.forms import errors_as_messages, errors_shown_in, submitted
from parlascope.jobs.services import enqueue, finished_job


@researchers_only
def study_list(request: SignedInRequest) -> HttpResponse:
    context = {
        "studies": Study.objects.visible_to(request.user),
        "deleted": Study.objects.deleted().led_by(request.user),
    }
    return render(request, "annotation/list.html", context)


@researchers_only
def sample(request: SignedInRequest) -> HttpResponse:
    form = SampleForm(
        *submitted(request),
        initial={"corpora": request.GET.getlist("corpus"), "lexicons": request.GET.getlist("lexicon")},
    )
    if form.is_valid():
        with errors_shown_in(form):
            plan = drawing.typed_plan(form.cleaned_data)
            return follow(enqueue(drawing.order_preview(drawing.plan_params(plan)), request.user))
    return render(request, "annotation/sample.html", {"form": form, "has_corpora": Corpus.objects.exists()})


@researchers_only
def funnel(request: SignedInRequest, job_id: int) -> HttpResponse:
    preview = finished_job(request.user, job_id, "sample-preview")
    params = preview.params
    if request.method == "POST":
        with errors_as_messages(request):
            if "size" in request.POST:
                return follow(
                    enqueue(drawing.order_preview(drawing.resized(params, request.POST["size"])), request.user)
                )
            return follow(enqueue(drawing.order_draw(params), request.user))
    context = {"plan": params, "seeds": seed_counts(params["design"]["seeds"]), **preview.result}
    return render(request, "annotation/funnel.html", context)


@researchers_only
def import_study(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            return follow(importing.start_upload(form.cleaned_data, request.user))
    return render(request, "annotation/import.html", {"form": form})


@researchers_only
def schemes(request: SignedInRequest) -> HttpResponse:
    form = SchemeForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            studies.save_scheme(form.scheme())
            messages.success(request, "The scheme is saved. Choose it when you draw or import a study.")
            return redirect("annotation:schemes")
    return render(request, "annotation/schemes.html", {"form": form, "schemes": studies.schemes().values()})
