"""An annotator's own pages."""

from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation import labelling, reconciling, studies
from annotation.access import for_annotators, for_members
from annotation.api import as_card
from annotation.models import Coder, Study
from parlascope.accounts.access import SignedInRequest
from parlascope.accounts.models import Invitation, User
from parlascope.accounts.views import JoinView

FIRST_CARDS = 50


class TakeSeatView(JoinView):
    purpose = studies.SEAT

    def heading(self, invitation: Invitation) -> str:
        return f"Join “{invitation.seat.study}” as {invitation.seat}"

    def welcome(self, invitation: Invitation, user: User) -> str:
        studies.take_seat(invitation.seat, user)
        return reverse("annotation:work")


def my_work(request: SignedInRequest) -> HttpResponse:
    seats = [
        {
            "study": coder.study,
            "coder": coder,
            "to_reconcile": reconciling.open_to(request.user, coder.study.open_disagreements(), coder.study).count(),
            **labelling.progress(coder),
        }
        for coder in request.user.seats.filter(study__in=Study.objects.live()).select_related("study")
    ]
    return render(request, "annotation/work.html", {"seats": seats})


@never_cache  # or the browser's back button would bring back sentences that are done
@ensure_csrf_cookie
@for_annotators
def label(request: SignedInRequest, coder: Coder) -> HttpResponse:
    study = coder.study
    wanted = request.GET.get("change", "")
    history = labelling.recent(coder)
    if wanted.isdecimal():
        history = [get_object_or_404(coder.assignments, pk=wanted)]
    start = {
        "outbox": f"parlascope-{study.created_at.timestamp()}-{coder.pk}-",
        "api": reverse("annotation:api-queue", args=[study.pk]).removesuffix("queue/"),
        "history": [as_card(assignment) for assignment in history],
        "startsInHistory": wanted.isdecimal(),
        "cards": [as_card(assignment) for assignment in labelling.queue(coder)[:FIRST_CARDS]],
        "progress": labelling.progress(coder),
    }
    return render(request, "annotation/label.html", {"study": study, "coder": coder, "start": start})


@for_annotators
def my_labels(request: SignedInRequest, coder: Coder) -> HttpResponse:
    answered = coder.assignments.exclude(label=None, is_skipped=False, comment="").select_related("item__round")
    page = Paginator(answered.order_by(F("labelled_at").desc(nulls_first=True), "pk"), 50).get_page(
        request.GET.get("page")
    )
    rows = [as_card(assignment) for assignment in page]
    return render(request, "annotation/my_labels.html", {"study": coder.study, "page": page, "rows": rows})


@for_members
def guidelines(request: SignedInRequest, study: Study) -> HttpResponse:
    return render(request, "annotation/guidelines.html", {"study": study})
