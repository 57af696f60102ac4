"""Answers the requests that relay.py passes on: `python -m parlascope.web.research_process TEMPORARY_FOLDER`."""

import gc
import logging
import os
import pickle
import shutil
import socket
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from parlascope import start_django
from parlascope.outages import cause_of, failure_response
from parlascope.web import research_views
from parlascope.web.application import head_of, prepare_to_serve
from parlascope.web.dispatching import RESEARCH_THREADS
from parlascope.web.relay import PIECE_BYTES

logger = logging.getLogger(__name__)


def main(temporary_folder: Path) -> None:
    start_django()
    application = prepare_to_serve(temporary_folder)
    research_views.import_all()
    gc.freeze()  # or each collection walks through all that was imported
    web_process, threads = socket.socket(fileno=0), ThreadPoolExecutor(RESEARCH_THREADS)
    with suppress(ConnectionError):
        while (message := socket.recv_fds(web_process, 1, 1))[0]:
            web_process.send(b".")
            for descriptor in message[1]:  # none, if this process has too many files open
                threads.submit(_serve, application, socket.socket(fileno=descriptor))
    shutil.rmtree(temporary_folder, ignore_errors=True)
    os._exit(0)  # the web process is gone, and nobody takes the answers that are under way


def _serve(application: WSGIApplication, line: socket.socket) -> None:
    try:
        with line, line.makefile("rb") as request, line.makefile("wb") as answer:
            _answer(application, request, answer)
    except ConnectionError:
        pass  # the browser has left
    except BaseException:  # a panic in Polars is no Exception
        logger.exception("An answer broke off")


def _answer(application: WSGIApplication, request: IO[bytes], answer: IO[bytes]) -> None:
    environ = pickle.load(request) | {"wsgi.input": request}
    head: list[Any] = []
    with closing(_chunks(application, environ, head)) as chunks:
        try:
            first = next(chunks, b"")  # many a download does all its work for this one
        except Exception as error:
            logger.exception("A download could not begin")
            failure = failure_response(environ["PATH_INFO"], cause_of(error))
            head[:], first = head_of(failure), failure.content
        while request.read(PIECE_BYTES):
            pass  # the web process reads nothing until it has sent the whole of a refused upload
        pickle.dump(head, answer)
        for chunk in chain([first], chunks):
            for start in range(0, len(chunk), PIECE_BYTES):
                pickle.dump(chunk[start : start + PIECE_BYTES], answer)
    pickle.dump(None, answer)


def _chunks(application: Any, environ: WSGIEnvironment, head: list[Any]) -> Generator[bytes, None, None]:
    response = application(environ, lambda *status_and_headers: head.extend(status_and_headers))
    try:
        yield from response
    finally:
        if hasattr(response, "close"):
            response.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
