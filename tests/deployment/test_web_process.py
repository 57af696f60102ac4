"""The web process, as a real server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead
from urllib.request import Request, urlopen

import pytest
import requests
from django.conf import settings
from django.db import transaction

from annotation.labels.card_ids import card_id
from parlascope.errors import UserError
from parlascope.ops.serve import THREADS
from parlascope.ui.downloads import download
from tests.deployment.conftest import Installation
from tests.servers import wait_until
from tests.support import import_corpus, import_study, serving, token_of, write

pytestmark = pytest.mark.django_db(transaction=True)
ROWS = 2500


@pytest.fixture(scope="module")
def server(django_db_setup):
    with serving() as running:
        yield running


@pytest.fixture
def large_export(transactional_db, tmp_path):
    """The address of 25 MB, which is more than a socket and waitress's default buffer hold."""
    large = import_study(write(tmp_path, "rows.csv", "text\n" + "".join(f"{n} {'x' * 9999}\n" for n in range(ROWS))))
    return f"/api/studies/{large.pk}/export.jsonl?all=true"


def over_http_1_0(server, method, path, headers):
    """The head and the body of the answer. nginx uses this version by default."""
    lines = [f"{method} {path} HTTP/1.0", "Host: localhost", *map(": ".join, headers.items()), "", ""]
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall("\r\n".join(lines).encode())
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return head.decode(), body


def test_a_head_request_gets_no_body(server):
    head, body = over_http_1_0(server, "HEAD", "/health/", {})
    assert "200 OK" in head
    assert body == b""


def test_stalled_downloads_block_nobody_and_can_be_finished(server, study, cast, large_export):
    admin, ana = token_of(cast.admin), token_of(cast.ana)
    with ExitStack() as stack:
        stalled = []
        for _ in range(THREADS + 2):
            connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.port, timeout=30)))
            connection.request("GET", large_export, headers=admin)
            stalled.append(stack.enter_context(connection.getresponse()))
        answer = f"{server.url}/api/studies/{study.pk}/answers/{card_id(study.coders.first().assignments.first())}/"
        assert requests.put(answer, json={"label": "Negative", "token": "token-0001"}, headers=ana, timeout=30).ok
        assert requests.get(f"{server.url}/api/studies/", headers=admin, timeout=30).ok
        assert requests.get(f"{server.url}/login/", timeout=30).ok
        assert stalled[0].read().count(b"\n") == ROWS


def test_a_download_that_fails_midway_does_not_pass_for_complete(server, cast, tmp_path):
    for name in ("first", "second"):
        corpus = import_corpus("C", write(tmp_path, f"{name}.csv", f"text\nThe {name} speech."), language="en")
    path, admin = f"/api/corpora/{corpus.pk}/export.jsonl", token_of(cast.admin)
    head, body = over_http_1_0(server, "GET", path, admin)
    assert f"Content-Length: {len(body)}\r\n" in head
    assert body.count(b"\n") == 2

    (settings.HOME / f"{corpus.current.parts[-1]}.sentences.parquet").write_bytes(b"damaged")
    with urlopen(Request(server.url + path, headers=admin)) as cut, pytest.raises(IncompleteRead):
        cut.read()
    assert "500 Internal Server Error" in over_http_1_0(server, "GET", path, admin)[0]


def test_a_download_that_cannot_begin_fails_in_its_view_where_the_cause_is_shown():
    def chunks():
        raise UserError("The cause")
        yield

    with pytest.raises(UserError):
        download(chunks(), "name", "csv")


def test_health_does_not_answer_while_nothing_else_can(server, study, cast):
    def is_silent():
        try:
            return not requests.get(f"{server.url}/health/", timeout=0.5).ok
        except requests.Timeout:
            return True

    seats, admin = f"{server.url}/api/studies/{study.pk}/seats/", token_of(cast.admin)
    with ThreadPoolExecutor(THREADS) as clients, transaction.atomic():
        study.lock()
        for _ in range(THREADS):
            clients.submit(requests.post, seats, headers=admin)
        wait_until(is_silent, seconds=10)
    assert requests.get(f"{server.url}/health/").text == "ok\n"


def test_debug_pages_are_off_by_default(server):
    assert "URLconf" not in requests.get(f"{server.url}/no-such-page/").text


@pytest.mark.parametrize(
    ("variables", "host"),
    [({}, "0.0.0.0"), ({"PARLASCOPE_URL": "https://example.org"}, "127.0.0.1"), ({"PARLASCOPE_HOSTS": "pc"}, "::1")],
)
def test_debug_is_refused_for_a_public_address(variables, host):
    installation = Installation(settings.HOME, PARLASCOPE_DEBUG="true", **variables)
    assert "PARLASCOPE_DEBUG shows internal details" in installation("serve", "--host", host, fails=True)


def test_under_any_server_debug_pages_are_only_for_this_computer():
    script = """
from wsgiref.util import setup_testing_defaults
from parlascope.wsgi import application
for address in ("127.0.0.1", "192.0.2.1"):
    setup_testing_defaults(environ := {"REMOTE_ADDR": address, "PATH_INFO": "/no-such-page/"})
    print(b"URLconf" in b"".join(application(environ, lambda *_: None)))
"""
    shown = Installation(settings.HOME, PARLASCOPE_DEBUG="true")("shell", "--no-imports", "--command", script)
    assert shown.split() == ["True", "False"]
