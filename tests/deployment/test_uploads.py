"""A large request is refused by its headers. These tests also fail if waitress stops calling our subclasses."""

from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.test import Client

from parlascope.accounts.upload_check import UNCHECKED_BYTES
from parlascope.ops.early_refusal import LINGER_SECONDS
from tests.servers import wait_until
from tests.support import serving, token_of

pytestmark = pytest.mark.django_db(transaction=True)
IMPORT = "/api/studies/import/"
MEGABYTE = b"x" * 2**20


@pytest.fixture(scope="module")
def server(django_db_setup):
    with serving() as running:
        yield running


@pytest.fixture
def connection(server):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=20)) as opened:
        yield opened


def session_of(user):
    client = Client()
    client.force_login(user)
    return {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}


def announce(connection, path, headers):
    connection.putrequest("POST", path)
    for name, value in headers.items():
        connection.putheader(name, value)
    connection.endheaders()


@pytest.mark.parametrize("path", [IMPORT, "/corpora/import/", "/login/"])
def test_strangers_and_annotators_are_refused_before_they_send_the_body(connection, cast, path):
    senders = [
        ({}, "You are not signed in"),
        ({"Authorization": "Bearer revoked", "Cookie": "sessionid=expired-long-ago"}, "You are not signed in"),
        (token_of(cast.ana), "Your role may not upload"),
        (session_of(cast.ana), "Your role may not upload"),
    ]
    for headers, cause in senders:
        announce(connection, path, headers | {"Content-Length": 10 * 2**30})
        answer = connection.getresponse()
        assert answer.status == 403
        assert cause in answer.read().decode()


@pytest.mark.parametrize(("gigabytes", "status"), [(10, b"403"), (21, b"413")])
def test_a_client_that_asks_first_is_not_told_to_go_on(connection, gigabytes, status):
    announce(connection, IMPORT, {"Content-Length": gigabytes * 2**30, "Expect": "100-continue"})
    assert connection.sock.recv(100).split()[1] == status


def test_a_chunked_body_is_refused_before_its_end(connection):
    announce(connection, IMPORT, {"Transfer-Encoding": "chunked"})
    for _ in range(4):
        connection.send(b"100000\r\n" + MEGABYTE + b"\r\n")
    assert connection.getresponse().status == 403


def test_a_client_that_reads_only_after_sending_gets_the_answer(connection):
    connection.request("POST", IMPORT, MEGABYTE * 30)
    assert b"Nothing was stored" in connection.getresponse().read()


def test_a_refused_client_that_keeps_sending_is_cut_off(connection):
    announce(connection, IMPORT, {"Content-Length": 10 * 2**30})
    with pytest.raises(ConnectionError):
        wait_until(lambda: connection.sock.sendall(b"x"), LINGER_SECONDS + 20)


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize("credentials", [token_of, session_of])
def test_a_researchers_large_upload_arrives(server, cast, credentials, is_chunked):
    secret = "c" * 32
    headers = credentials(cast.lead)
    headers |= {"Cookie": f"{headers.get('Cookie', '')}; csrftoken={secret}", "X-CSRFToken": secret}
    files = {"file": ("rows.csv", MEGABYTE * 4), "name": (None, "")}
    request = requests.Request("POST", server.url + IMPORT, headers, files).prepare()
    headers["Content-Type"] = request.headers["Content-Type"]
    answer = requests.post(request.url, iter([request.body]) if is_chunked else request.body, headers=headers)
    assert answer.json() == {"name": ["This field may not be blank."]}  # it follows the file


@pytest.mark.parametrize("who", [None, "ana"])
def test_under_any_server_django_stores_no_file_of_a_refused_sender(cast, who, monkeypatch):
    stored = []
    monkeypatch.setattr(TemporaryFileUploadHandler, "new_file", lambda *file: stored.append(file))
    client = Client(enforce_csrf_checks=True)
    client.get("/login/")
    if who:
        client.force_login(getattr(cast, who))
    page = client.post("/corpora/import/", {"files": SimpleUploadedFile("large.txt", b"x" * (UNCHECKED_BYTES + 1))})
    assert "The upload was refused" in page.text
    assert stored == []
