"""Who may open a study's pages. Anybody else gets a 404, so they cannot tell that it exists."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from annotation.labels.blindness import AnswersNotFinalError
from annotation.models import Coder, Study
from parlascope.accounts.access import SignedInRequest, View
from parlascope.accounts.models import User


def is_lead(user: User, study: Study) -> bool:
    return Study.objects.led_by(user).filter(pk=study.pk).exists()


def seat_of(user: User, study_id: int) -> Coder:
    seats = Coder.objects.select_related("study").filter(study__is_built=True, study__deleted_at=None)
    return get_object_or_404(seats, study=min(study_id, 2**62), user=user)  # SQLite takes no larger number


def study_of_member(user: User, study_id: int) -> Study:
    study = get_object_or_404(Study.objects.live(), pk=study_id)
    if not (study.coders.filter(user=user).exists() or is_lead(user, study)):
        raise Http404
    return study


def deleted_study(lead: User, study_id: int) -> Study:
    return get_object_or_404(Study.objects.deleted().led_by(lead), pk=study_id)


def for_leads(view: View) -> View:
    """The view is given the study in place of its id. A lead who annotates may be asked to make their labels final."""

    @wraps(view)
    def blind(request: SignedInRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, study, **kwargs)
        except AnswersNotFinalError:
            return render(request, "annotation/make_final.html", {"study": study})

    return _with_lookup(blind, lambda user, pk: get_object_or_404(Study.objects.visible_to(user), pk=pk))


def for_members(view: View) -> View:
    """For a study's leads and annotators. The view is given the study."""
    return _with_lookup(view, study_of_member)


def for_annotators(view: View) -> View:
    """The view is given the user's own seat in the study."""
    return _with_lookup(view, seat_of)


def _with_lookup(view: View, find: Callable[[User, int], Any]) -> View:
    @wraps(view)
    def guarded(request: SignedInRequest, study_id: int, **kwargs: Any) -> HttpResponseBase:
        return view(request, find(request.user, study_id), **kwargs)

    return guarded
