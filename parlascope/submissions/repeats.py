"""A form that is sent twice, by a second click or a reload, counts once.

Django masks the CSRF token anew for each page that it renders. Together with the fields, the token therefore
identifies one submission. Only accepted submissions are remembered, so a refusal, a preview or a download can be
repeated.
"""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from parlascope.jobs.models import STOPPED_STATES, Job
from parlascope.submissions.fields import is_ordinary_form
from parlascope.submissions.models import Submission
from parlascope.submissions.secret_pages import SecretPage

REMEMBERED_FOR = timedelta(days=30)  # a browser may reload a tab that has been open for weeks
WAIT_SECONDS, POLL_SECONDS = 60, 0.05
SENT_TWICE = "This form was sent twice, and counted only once."


class RepeatedFormMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        is_api = getattr(view, "csrf_exempt", False)
        if is_api or not is_ordinary_form(request) or not request.user.is_authenticated:
            return None
        key, deadline = _key(request), time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            submission, is_first = Submission.objects.get_or_create(key=key)
            if is_first:
                request.submission = submission  # type: ignore[attr-defined]
                return None
            if not submission.finished_at:
                time.sleep(POLL_SECONDS)
            elif _has_failed_job(submission, request):
                Submission.objects.filter(key=key, finished_at=submission.finished_at).delete()
            else:
                messages.info(request, submission.notice)
                return HttpResponseRedirect(submission.location)
        return render(request, "submissions/pending.html", status=409)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if not (submission := getattr(request, "submission", None)):
            return response
        if for_repeats := _for_repeats(request, response):
            submission.location, submission.notice = for_repeats
            submission.finished_at = timezone.now()
            submission.save()
            Submission.objects.filter(started_at__lt=timezone.now() - REMEMBERED_FOR).delete()
        else:
            submission.delete()
        return response


def _key(request: HttpRequest) -> str:
    files = [(name, file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
    identity = [request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files]
    return salted_hmac(__name__, json.dumps(identity), algorithm="sha256").hexdigest()


def _for_repeats(request: HttpRequest, response: HttpResponse) -> tuple[str, str] | None:
    """The location and the notice for a repeat, or None if the form changed nothing."""
    if isinstance(response, HttpResponseRedirect):
        return None if _has_error_message(request) else (response.url, SENT_TWICE)
    return (response.location, response.notice) if isinstance(response, SecretPage) else None


def _has_error_message(request: HttpRequest) -> bool:
    pending: Any = messages.get_messages(request)
    levels = [message.level for message in pending]
    pending.used = False  # the next page must still show them
    return messages.ERROR in levels


def _has_failed_job(submission: Submission, request: HttpRequest) -> bool:
    """After a failure, the same values are a new attempt."""
    return Job.objects.filter(
        owner=request.user.pk,
        created_at__range=(submission.started_at, submission.finished_at),
        state__in=STOPPED_STATES,
    ).exists()
