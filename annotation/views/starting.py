"""The list of studies, and the two ways to begin one."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation import drawing, importing, studies
from annotation.forms import ImportForm, SampleForm, SchemeForm
from annotation.methods.seeds import seed_counts
from annotation.models import CustomScheme, Study
from annotation.views.lexicons import chosen_lexicons
from annotation.views.waiting import follow
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.corpus.models import Corpus
from parlascope.forms import errors_as_messages, errors_shown_in, submitted
from parlascope.jobs.models import Job, State
from parlascope.jobs.services import enqueue
from parlascope.uploads import upload_folder


@researchers_only
def study_list(request: SignedInRequest) -> HttpResponse:
    context = {
        "studies": Study.objects.visible_to(request.user),
        "deleted": Study.objects.led_by(request.user).exclude(deleted_at=None),
    }
    return render(request, "annotation/list.html", context)


@researchers_only
def sample(request: SignedInRequest) -> HttpResponse:
    form = SampleForm(
        *submitted(request),
        initial={"corpora": request.GET.getlist("corpus"), "lexicons": request.GET.getlist("lexicon")},
    )
    if form.is_valid():
        typed = form.cleaned_data
        with errors_shown_in(form):
            plain = ("name", "size", "seed", "design", "passage_length", "annotators", "overlap", "overlap_percent")
            plan = drawing.Plan(
                corpora=list(typed["corpora"]),
                lexicons=chosen_lexicons(form),
                scheme=studies.find_scheme(typed["scheme"]),
                **{name: typed[name] for name in plain},
            )
            return follow(enqueue(drawing.order_preview(drawing.plan_params(plan)), request.user))
    return render(request, "annotation/sample.html", {"form": form, "has_corpora": Corpus.objects.exists()})


@researchers_only
def funnel(request: SignedInRequest, job_id: int) -> HttpResponse:
    previews = Job.objects.visible_to(request.user).filter(kind="sample-preview", state=State.DONE)
    preview = get_object_or_404(previews, pk=job_id)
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
        typed = form.cleaned_data
        with errors_shown_in(form), upload_folder() as uploads:
            order = importing.order_import(
                typed["name"],
                uploads.save([typed["file"]])[0],
                typed["text_column"],
                [line.strip() for line in typed["label_columns"].splitlines() if line.strip()],
                studies.find_scheme(typed["scheme"]) if typed["scheme"] else None,
                typed["sheet"],
            )
            return follow(enqueue(order, request.user, uploads.hand_over()))
    return render(request, "annotation/import.html", {"form": form})


@researchers_only
def schemes(request: SignedInRequest) -> HttpResponse:
    form = SchemeForm(*submitted(request))
    if form.is_valid():
        if form.scheme.name in studies.schemes():
            form.add_error("name", "A scheme has this name already.")
        else:
            CustomScheme.objects.create(name=form.scheme.name, definition=form.scheme.to_json())
            messages.success(request, "The scheme is saved. Choose it when you draw or import a study.")
            return redirect("annotation:schemes")
    return render(request, "annotation/schemes.html", {"form": form, "schemes": studies.schemes().values()})
