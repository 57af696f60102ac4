"""Pass a request on to the research process, and its answer back.

Each request has a socket pair of its own, one end of which is sent to that process, so nothing else can reach it.
The request is its pickled WSGI environment and then its body. The answer is a series of pickles: the status with
the headers, the pieces of the body, and None.
"""

import pickle
import shutil
import socket
import subprocess
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Self
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import get_path_info

from parlascope.jobs.lifeline import start_child
from parlascope.outages import failure_response
from parlascope.web.application import head_of
from parlascope.web.dispatching import is_for_research

IDLE_SECONDS = 1800
PIECE_BYTES = 2**18
CUT_OFF = "The work on this request was cut off, perhaps for lack of memory."


class ResearchProcess:
    """Started by a request that finds none, and ended after `idle_seconds` without one."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._lock, self._is_closed = threading.Lock(), threading.Event()
        self._requests, self._used_at = 0, time.monotonic()
        self._temporary_folder = settings.HOME / "tmp" / f"research-{uuid.uuid4().hex}"

    def __enter__(self) -> Self:
        self._start()
        threading.Thread(target=self._end_when_idle, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed.set()
        self._end()

    @contextmanager
    def connection(self) -> Iterator[socket.socket]:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, self._lock:
                if not (self._takes(theirs) or self._is_closed.is_set()):  # it has been ended, or has died
                    self._end()
                    self._start()
                    self._takes(theirs)
                self._requests += 1
            with suppress(OSError):  # on a full disk, pages can still be read
                self._temporary_folder.mkdir(exist_ok=True)
            try:
                yield ours
            finally:
                with self._lock:
                    self._requests, self._used_at = self._requests - 1, time.monotonic()

    def _takes(self, line: socket.socket) -> bool:
        with suppress(OSError):
            socket.send_fds(self._line, [b"."], [line.fileno()])
            return bool(self._line.recv(1))
        return False

    def _start(self) -> None:
        self._line, theirs = socket.socketpair()
        with theirs:
            self.process: subprocess.Popen[bytes] = start_child(
                "parlascope.web.research_process", self._temporary_folder, line=theirs, keeps_folder=True
            )

    def _end(self) -> None:
        self.process.kill()
        self.process.wait()
        self._line.close()
        shutil.rmtree(self._temporary_folder, ignore_errors=True)

    def _end_when_idle(self) -> None:
        while not self._is_closed.wait(self._idle_seconds / 10):
            with self._lock:
                if not self._requests and time.monotonic() - self._used_at > self._idle_seconds:
                    self._end()


def with_research_process(own: WSGIApplication, research: ResearchProcess) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if is_for_research(get_path_info(environ)):
            return _relay(research, environ, start_response)
        return own(environ, start_response)

    return application


def _relay(research: ResearchProcess, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
    with research.connection() as line, line.makefile("rb") as answer:
        try:
            with line.makefile("wb") as request:
                pickle.dump({name: value for name, value in environ.items() if isinstance(value, str)}, request)
                shutil.copyfileobj(environ["wsgi.input"], request, PIECE_BYTES)
            line.shutdown(socket.SHUT_WR)
            head, piece = pickle.load(answer), pickle.load(answer)
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            failure = failure_response(environ["PATH_INFO"], CUT_OFF)
            start_response(*head_of(failure))
            yield failure.content
            return
        start_response(*head)
        # From here on an error drops the connection, so that half a download is never taken for a whole one.
        while piece is not None:
            yield piece
            piece = pickle.load(answer)
