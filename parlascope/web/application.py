"""Django, as either of the server's two processes runs it."""

import ctypes
import sys
import tempfile
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application

M_MMAP_THRESHOLD = -3  # from malloc.h


def prepare_to_serve() -> WSGIApplication:
    # Uploads and workbooks wait in temporary files, and the system's folder for those may be small.
    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
    # By default glibc keeps the large blocks that each thread has freed, which after a few exports is hundreds of MB.
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**20)
    return get_wsgi_application()
