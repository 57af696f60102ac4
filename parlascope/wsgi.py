"""The WSGI application, for `parlascope serve` and for any other server, such as gunicorn."""

import resource
import sys
import tempfile
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import reverse

from parlascope import start_django

# A save gives up Python's global lock at every query. Beside a thread that is building an export, it then waits
# this long to get the lock back. Python's default is 5 ms.
THREAD_SWITCH_SECONDS = 0.0002


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))


start_django()
reverse("home")  # imports every view now, and not during the first request
sys.setswitchinterval(THREAD_SWITCH_SECONDS)
# Uploads and downloads wait in temporary files, and the system's folder for those may be small.
tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
# Django holds every file of an uploaded folder open until the request ends.
_allow_open_files(settings.DATA_UPLOAD_MAX_NUMBER_FILES + 1000)
_django = WSGIHandler()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if settings.DEBUG and environ.get("REMOTE_ADDR") not in ("127.0.0.1", "::1"):
        start_response("403 Forbidden", [("Content-Type", "text/plain")])
        return [b"PARLASCOPE_DEBUG is on, so this server answers only its own computer.\n"]
    response = _django(environ, start_response)
    if environ["REQUEST_METHOD"] != "HEAD":
        return response
    response.close()  # neither Django nor waitress would leave the body out
    return []
