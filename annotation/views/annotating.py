"""An annotator's own pages."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation import labelling, studies
from annotation.access import for_annotators, for_members
from annotation.labelling import as_card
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
    return render(request, "annotation/work.html", {"seats": studies.work_of(request.user)})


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
        "api": reverse("api:Queue", args=[study.pk]).removesuffix("queue/"),
        "history": list(map(as_card, history)),
        "startsInHistory": wanted.isdecimal(),
        "cards": list(map(as_card, labelling.queue(coder)[:FIRST_CARDS])),
        "progress": labelling.progress(coder),
    }
    return render(request, "annotation/label.html", {"study": study, "start": start})


@for_annotators
def my_labels(request: SignedInRequest, coder: Coder) -> HttpResponse:
    page = Paginator(labelling.answered(coder), 50).get_page(request.GET.get("page"))
    rows = list(map(as_card, page))
    return render(request, "annotation/my_labels.html", {"study": coder.study, "page": page, "rows": rows})


@for_members
def guidelines(request: SignedInRequest, study: Study) -> HttpResponse:
    return render(request, "annotation/guidelines.html", {"study": study})
