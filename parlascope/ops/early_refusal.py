"""Waitress stores a whole body before it calls the application. These subclasses check a large one's sender first."""

import logging
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db import close_old_connections
from django.http import HttpResponse
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from parlascope.accounts.upload_check import UNCHECKED_BYTES, upload_refusal
from parlascope.ui.outages import cause_of, failure_response

LINGER_SECONDS = 5

logger = logging.getLogger(__name__)


@dataclass
class _Refusal:
    """Stands in for one of waitress's own errors."""

    response: HttpResponse

    def to_response(self, _ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        response = self.response
        return f"{response.status_code} {response.reason_phrase}", list(response.items()), response.content


class _CheckingParser(HTTPRequestParser):
    error: Any
    _is_checked = False

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        size = max(self.content_length, self.body_bytes_received)  # a chunked body announces no length
        if size > UNCHECKED_BYTES and not self._is_checked and not self.error:
            self._is_checked = True
            if refusal := self._refusal():
                self.error, self.completed = _Refusal(refusal), True
        if self.error:
            self.expect_continue = False  # or waitress would ask for the body after all
        return consumed

    def _refusal(self) -> HttpResponse | None:
        """This runs in the thread that serves every connection, but costs only a look-up or two by key."""
        try:
            close_old_connections()
            return upload_refusal(self.path, self.headers.get("COOKIE", ""), self.headers.get("AUTHORIZATION", ""))
        except Exception as error:
            logger.exception("The sender of an upload could not be checked")
            return failure_response(self.path, cause_of(error))


class CheckingChannel(HTTPChannel):
    """Closing a socket with unread input resets it, which can lose the answer. So it is drained for a while first."""

    parser_class = _CheckingParser
    _is_refused = False
    _lingers_until: float | None = None

    def service(self) -> None:
        self._is_refused = bool(self.requests[0].error)
        super().service()

    def handle_close(self) -> None:
        if not self._is_refused:
            super().handle_close()
            return
        self._is_refused = self.will_close = False  # the next call closes
        self._lingers_until = time.monotonic() + LINGER_SECONDS
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def received(self, data: bytes) -> bool:
        if self._lingers_until is None:
            return super().received(data)
        self.will_close = time.monotonic() > self._lingers_until
        return False
