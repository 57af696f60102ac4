"""Django, as either of the server's two processes runs it."""

import ctypes
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from malloc.h


def prepare_to_serve(temporary_folder: Path) -> WSGIApplication:
    # Uploads and workbooks wait in temporary files, and the system's folder for those may be small.
    settings.FILE_UPLOAD_TEMP_DIR = tempfile.tempdir = str(temporary_folder)
    # By default glibc keeps for each thread what that has freed, which after a few exports is hundreds of MB.
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**20)
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    django = get_wsgi_application()

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = django(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        response.close()  # neither Django nor waitress would leave the body out
        return []

    return application


def head_of(response: HttpResponse) -> tuple[str, list[tuple[str, str]]]:
    return f"{response.status_code} {response.reason_phrase}", list(response.items())
