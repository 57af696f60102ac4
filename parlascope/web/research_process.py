"""Answers the requests that relay.py passes on, until the web process closes its standard input."""

import gc
import logging
import os
import pickle
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import IO, Any

from parlascope import start_django
from parlascope.web import research_views
from parlascope.web.application import prepare_to_serve
from parlascope.web.relay import PIECE_BYTES

THREADS = 8

logger = logging.getLogger(__name__)


def main() -> None:
    start_django()
    application = prepare_to_serve()
    research_views.import_all()
    gc.freeze()  # or each collection walks through all that was imported
    web_process, threads = socket.socket(fileno=0), ThreadPoolExecutor(THREADS)
    with suppress(ConnectionError):
        while descriptors := socket.recv_fds(web_process, 1, 1)[1]:
            web_process.send(b".")
            threads.submit(_serve, application, socket.socket(fileno=descriptors[0]))
    os._exit(0)  # nobody is left to take the answers that are under way


def _serve(application: Any, line: socket.socket) -> None:
    try:
        with line, line.makefile("rb") as request, line.makefile("wb") as answer:
            _answer(application, request, answer)
    except ConnectionError:
        pass  # the browser has left
    except BaseException:  # a panic in Polars is no Exception
        logger.exception("An answer broke off")


def _answer(application: Any, request: IO[bytes], answer: IO[bytes]) -> None:
    environ = pickle.load(request) | {"wsgi.input": request}
    head: list[Any] = []
    with closing(application(environ, lambda *status_and_headers: head.extend(status_and_headers))) as chunks:
        while request.read(PIECE_BYTES):
            pass  # the web process reads nothing until it has sent the whole of a refused upload
        pickle.dump(head, answer)
        for chunk in chunks:
            for start in range(0, len(chunk), PIECE_BYTES):
                pickle.dump(chunk[start : start + PIECE_BYTES], answer)
    pickle.dump(None, answer)


if __name__ == "__main__":
    main()
