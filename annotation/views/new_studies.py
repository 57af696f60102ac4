"""The list of studies, and the two ways to begin one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.forms import ImportForm, SampleForm, SchemeForm
from annotation.imports import labels
from annotation.methods.seeds import seed_counts
from annotation.models import Study
from annotation.sampling import samples
from annotation.studies import services
from annotation.views.jobs import follow
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.jobs.services import enqueue, finished_job
from parlascope.ui.forms import errors_as_messages, errors_shown_in, submitted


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
            plan = samples.typed_plan(form.cleaned_data)
            return follow(enqueue(samples.order_preview(samples.plan_params(plan)), request.user))
    return render(request, "annotation/sample.html", {"form": form, "has_corpora": Corpus.objects.exists()})


@researchers_only
def funnel(request: SignedInRequest, job_id: int) -> HttpResponse:
    preview = finished_job(request.user, job_id, "sample-preview")
    params = preview.params
    if request.method == "POST":
        with errors_as_messages(request):
            if "size" in request.POST:
                return follow(
                    enqueue(samples.order_preview(samples.resized(params, request.POST["size"])), request.user)
                )
            return follow(enqueue(samples.order_draw(params), request.user))
    context = {"plan": params, "seeds": seed_counts(params["design"]["seeds"]), **preview.result}
    return render(request, "annotation/funnel.html", context)


@researchers_only
def import_study(request: SignedInRequest) -> HttpResponse:
    form = ImportForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            return follow(labels.start_upload(form.cleaned_data, request.user))
    return render(request, "annotation/import.html", {"form": form})


@researchers_only
def schemes(request: SignedInRequest) -> HttpResponse:
    form = SchemeForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form):
            services.save_scheme(form.scheme())
            messages.success(request, "The scheme is saved. Choose it when you draw or import a study.")
            return redirect("annotation:schemes")
    return render(request, "annotation/schemes.html", {"form": form, "schemes": services.schemes().values()})
