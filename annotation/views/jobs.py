"""Where a page goes after it has started a job."""

import time

from django.http import HttpResponse
from django.shortcuts import redirect

from parlascope.jobs.models import Job

MAX_WAIT_SECONDS, POLL_SECONDS = 1, 0.01


def follow(job: Job) -> HttpResponse:
    """Go straight to the result of a job that ends at once, and otherwise to its progress bar."""
    deadline = time.monotonic() + (0 if job.lacks_worker else MAX_WAIT_SECONDS)
    while job.is_active and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        job.refresh_from_db(fields=["state", "result_url"])
    return redirect(job.result_url or job)
