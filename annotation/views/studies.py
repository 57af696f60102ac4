"""The study page, and what a lead changes from it."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.access import deleted_study, for_leads
from annotation.exports.data_cards import describe_round
from annotation.forms import AddRoundForm, KnownAnswersForm, MoveForm, RoundForm, SettingsForm
from annotation.models import Round, Study
from annotation.sampling import later_rounds
from annotation.studies import assignments, known_answers, services
from annotation.views.jobs import follow
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.accounts.views import show_link
from parlascope.jobs.services import enqueue
from parlascope.ui.forms import errors_as_messages, errors_shown_in, submitted, with_edit_check
from parlascope.ui.uploads import upload_folder


@for_leads
def overview(request: SignedInRequest, study: Study) -> HttpResponse:
    standing = services.standing(study, request.user)
    context = {
        "study": study,
        "standing": standing,
        "own_seat": next((seat for seat in standing.seats if seat["coder"].user == request.user), None),
        "sample": study.first_sample(),
        "later_rounds": [describe_round(round_) for round_ in study.later_rounds()],
        "dataset": study.datasets.first(),
    }
    return render(request, "annotation/study.html", context)


@require_POST
@for_leads
def seat(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    coder = get_object_or_404(study.coders, number=number)
    with errors_as_messages(request):
        if "take" in request.POST:
            services.take_seat(coder, request.user)
            return redirect("annotation:label", study.pk)
        if "free" in request.POST:
            services.free_seat(coder)
        else:
            path = services.invite_to_seat(coder, request.user)
            return show_link(
                request, path, heading=f"Invitation for {coder} of “{study}”", back=study.get_absolute_url()
            )
    return redirect(study)


@require_POST
@for_leads
def add_seat(request: SignedInRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        messages.success(request, f"{assignments.add_coder(study)} has a seat. Change a round to give them work.")
    return redirect(study)


@for_leads
def move_work(request: SignedInRequest, study: Study, number: int) -> HttpResponse:
    absent = get_object_or_404(study.coders, number=number)
    form = MoveForm(absent, *submitted(request))
    if form.is_valid():
        with errors_shown_in(form), transaction.atomic():
            newcomers = [assignments.add_coder(study)] if form.cleaned_data["newcomer"] else []
            moved, kept = assignments.move_work(absent, [*form.cleaned_data["takers"], *newcomers])
            messages.success(request, f"Moved {moved:,} sentences from {absent}.")
            if kept:
                messages.warning(
                    request, f"{kept:,} stay, because those you chose have them already. A new annotator can take them."
                )
            return redirect(study)
    return render(request, "annotation/move.html", {"study": study, "absent": absent, "form": form})


@for_leads
def change_round(request: SignedInRequest, study: Study, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(study.main_rounds(), pk=round_id)
    form = RoundForm(round_, *submitted(request))
    with_edit_check(form, form.initial)
    if form.is_valid():
        with errors_shown_in(form):
            assignments.replan_round(round_, list(form.cleaned_data["coders"]), form.cleaned_data["overlap"])
            messages.success(request, f"The unlabelled sentences of the round “{round_.name}” are shared out afresh.")
            return redirect(study)
    return render(request, "annotation/round.html", {"study": study, "round": round_, "form": form})


@for_leads
def add_round(request: SignedInRequest, study: Study) -> HttpResponse:
    form = AddRoundForm(study, *submitted(request), initial={"corpus": request.GET.get("corpus")})
    if form.is_valid():
        typed = form.cleaned_data
        work = {name: typed[name] for name in ("size", "coders", "overlap")}
        with errors_shown_in(form):
            if typed["purpose"] == Round.Purpose.FURTHER:
                order = later_rounds.order_further_round(study, **work)
            else:
                order = later_rounds.order_validation_round(study, typed["corpus"].current, seed=typed["seed"], **work)
            return follow(enqueue(order, request.user))
    return render(request, "annotation/add_round.html", {"study": study, "form": form})


@for_leads
def quality(request: SignedInRequest, study: Study) -> HttpResponse:
    form = KnownAnswersForm(*submitted(request))
    if form.is_valid():
        with errors_shown_in(form), upload_folder() as uploads:
            known_answers.add_known_answers(
                study, form.cleaned_data["kind"], uploads.save([form.cleaned_data["file"]])[0]
            )
            return redirect("annotation:quality", study.pk)
    rounds = known_answers.overview(study, request.user)
    return render(request, "annotation/quality.html", {"study": study, "form": form, "rounds": rounds})


@require_POST
@for_leads
def delete_round(request: SignedInRequest, study: Study, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(study.known_rounds(), pk=round_id)
    with errors_as_messages(request):
        if "restore" not in request.POST:
            services.require_typed(round_.name, request.POST.get("confirmation", ""))
        known_answers.set_deleted(round_, "restore" not in request.POST)
    return redirect("annotation:quality", study.pk)


@for_leads
def settings(request: SignedInRequest, study: Study) -> HttpResponse:
    form = SettingsForm(study, *submitted(request))
    with_edit_check(form, form.initial)
    if form.is_valid():
        with errors_shown_in(form):
            services.change_settings(study, request.user, **form.settings())
            messages.success(request, "The settings are saved.")
            return redirect("annotation:settings", study.pk)
    return render(request, "annotation/settings.html", {"study": study, "form": form})


@require_POST
@for_leads
def delete_study(request: SignedInRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        services.delete_study(study, request.POST.get("confirmation", ""))
        messages.success(request, f"“{study}” is deleted. You can restore it below.")
        return redirect("annotation:list")
    return redirect("annotation:settings", study.pk)


@require_POST
@researchers_only
def restore_study(request: SignedInRequest, study_id: int) -> HttpResponse:
    return redirect(services.restore_study(deleted_study(request.user, study_id)))
