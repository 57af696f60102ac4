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
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.handlers.wsgi import get_path_info
from django.urls import Resolver404, resolve

from parlascope.jobs.lifeline import start_child
from parlascope.outages import failure_response
from parlascope.web.research_views import ResearchView

IDLE_SECONDS = 1800
PIECE_BYTES = 2**18
CUT_OFF = "The work on this request was cut off, perhaps for lack of memory. If it stays so, tell your admin."


class ResearchProcess:
    """Started by a request that finds none, and ended after `idle_seconds` without one."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._requests, self._used_at = 0, time.monotonic()
        self._start()
        threading.Thread(target=self._end_when_idle, daemon=True).start()

    @contextmanager
    def connection(self) -> Iterator[socket.socket]:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs, self._lock:
                if not self._takes(theirs):  # it has been ended, or has died
                    self._end()
                    self._start()
                    self._takes(theirs)
                self._requests += 1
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
            self.process: subprocess.Popen[bytes] = start_child("parlascope.web.research_process", line=theirs)

    def _end(self) -> None:
        self._line.close()
        self.process.kill()
        self.process.wait()

    def _end_when_idle(self) -> None:
        while True:
            time.sleep(self._idle_seconds / 10)
            with self._lock:
                if not self._requests and time.monotonic() - self._used_at > self._idle_seconds:
                    self._end()


def with_research_process(own: WSGIApplication, research: ResearchProcess) -> WSGIApplication:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _is_for_research(get_path_info(environ)):
            return _relay(research, environ, start_response)
        return own(environ, start_response)

    return application


def _is_for_research(path: str) -> bool:
    try:
        return isinstance(resolve(path).func, ResearchView)
    except Resolver404:
        return False


def _relay(research: ResearchProcess, environ: WSGIEnvironment, start_response: StartResponse) -> Iterator[bytes]:
    with research.connection() as line, line.makefile("rb") as answer:
        try:
            with line.makefile("wb") as request:
                pickle.dump({name: value for name, value in environ.items() if isinstance(value, str)}, request)
                shutil.copyfileobj(environ["wsgi.input"], request, PIECE_BYTES)
            line.shutdown(socket.SHUT_WR)
            status, headers = pickle.load(answer)
            piece = pickle.load(answer)
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            with closing(failure_response(environ["PATH_INFO"], CUT_OFF, 503)) as failure:
                start_response(f"{failure.status_code} {failure.reason_phrase}", list(failure.items()))
                yield failure.content
            return
        start_response(status, headers)
        # From here on an error drops the connection, so that half a download is never taken for a whole one.
        while piece is not None:
            yield piece
            piece = pickle.load(answer)
