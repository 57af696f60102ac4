"""The web process, and the process to which it passes researchers' requests."""

import errno
import io
import os
import pickle
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import IncompleteRead
from pathlib import Path
from subprocess import TimeoutExpired
from urllib.request import Request, urlopen

import psutil
import pytest
import requests
from django.db import transaction
from django.test import Client

from parlascope.web import research_process
from parlascope.web.dispatching import OWN_THREADS, RESEARCH_THREADS
from parlascope.web.relay import ResearchProcess
from tests.everything import urls_with
from tests.servers import wait_until
from tests.support import descendants, import_study, serving, token_of, write

pytestmark = pytest.mark.django_db(transaction=True)


def research_process_of(server):
    [found] = descendants(server, "research_process")
    return found


def raw_request(line, headers):
    return "\r\n".join([line, "Host: localhost", *map(": ".join, headers.items()), "", ""]).encode()


@pytest.fixture
def large_export(transactional_db, tmp_path):
    """The address of 40 MB, which is more than sockets and buffers hold."""
    large = import_study(write(tmp_path, "rows.csv", "text\n" + "".join(f"{n} {'x' * 9999}\n" for n in range(4000))))
    return f"/api/studies/{large.pk}/export.jsonl?all=true"


def test_the_web_process_stays_small_and_passes_every_answer_on_unchanged(everything, cast):
    with serving() as server:
        for user in (cast.admin, cast.boris):
            (here := Client()).force_login(user)
            cookies = {"sessionid": here.cookies["sessionid"].value}
            for name, _, url in urls_with(everything):
                there = requests.get(server.url + url, cookies=cookies, allow_redirects=False)
                assert there.status_code < 500, url
                if name.endswith(("export", "Export", "Files")) or there.status_code >= 400:
                    same = here.get(url, headers={"Host": f"127.0.0.1:{server.port}"})
                    assert there.status_code == same.status_code, url
                    assert there.headers.get("Content-Disposition") == same.get("Content-Disposition"), url
                    assert not url.endswith((".jsonl", ".csv")) or not there.ok or there.content == same.getvalue()
        web = psutil.Process(server.pid)
        assert [each.path for each in web.memory_maps() if "polars" in each.path or "numpy" in each.path] == []
        assert web.memory_info().rss < 150e6


def test_annotators_outlive_the_research_process_and_no_half_download_passes_for_whole(study, cast, large_export):
    admin, ana = token_of(cast.admin), token_of(cast.ana)
    with serving() as server, ThreadPoolExecutor(1) as elsewhere:
        studies = f"{server.url}/api/studies/"
        with socket.create_connection(("127.0.0.1", server.port)) as line:
            line.sendall(raw_request("HEAD /health/ HTTP/1.0", {}))
            assert line.makefile("rb").read().endswith(b"\r\n\r\n")
        stranger = requests.post(f"{studies}import/", files={"file": os.urandom(2**23)})
        assert stranger.status_code == 403

        research_process_of(server).suspend()
        assert requests.get(f"{studies}{study.pk}/queue/", headers=ana, timeout=30).ok
        waiting = elsewhere.submit(requests.get, studies, headers=admin)
        research_process_of(server).kill()
        assert waiting.result().json()["count"] == 2  # it had not begun, so another process took it

        export = Request(server.url + large_export, headers=admin)
        assert {urlopen(export).read().count(b"\n") for _ in range(4)} == {4000}
        assert psutil.Process(server.pid).memory_info().rss < 150e6
        with socket.create_connection(("127.0.0.1", server.port)) as line:  # as nginx asks by default
            line.sendall(raw_request(f"GET {large_export} HTTP/1.0", admin))
            head, _, body = line.makefile("rb").read().partition(b"\r\n\r\n")
            assert (f"Content-Length: {len(body)}\r\n".encode() in head, body.count(b"\n")) == (True, 4000)
        download = urlopen(export)
        research_process_of(server).kill()
        with pytest.raises(IncompleteRead):
            download.read()

        assert requests.get(studies, headers=admin).ok
        with transaction.atomic():  # the request has to wait for this lock
            waiting = elsewhere.submit(requests.post, f"{studies}{study.pk}/seats/", headers=admin)
            wait_until(lambda: len(research_process_of(server).net_connections("unix")) > 1)
            time.sleep(0.2)
            research_process_of(server).kill()
        assert (waiting.result().status_code, "was cut off" in waiting.result().json()["detail"]) == (503, True)
        assert study.coders.count() == 2


def test_paused_downloads_hold_up_no_annotator(study, cast, large_export):
    with serving() as server, ExitStack() as downloads:
        for _ in range(OWN_THREADS + RESEARCH_THREADS):
            line = downloads.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            line.sendall(raw_request(f"GET {large_export} HTTP/1.1", token_of(cast.admin)))
        assert requests.get(f"{server.url}/api/studies/{study.pk}/queue/", headers=token_of(cast.ana), timeout=30).ok


def test_a_download_that_cannot_begin_names_its_cause():
    def application(environ, start_response):
        start_response("200 OK", [])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        yield

    research_process._answer(application, io.BytesIO(pickle.dumps({"PATH_INFO": "/api/"})), answer := io.BytesIO())
    answer.seek(0)
    assert (pickle.load(answer)[0][:3], b"is full" in pickle.load(answer), pickle.load(answer)) == ("503", True, None)


def test_an_idle_research_process_is_ended_with_its_files_and_a_busy_one_is_not():
    with ResearchProcess(idle_seconds=0.2) as research:
        with research.connection():
            first = research.process
            assert psutil.Process(first.pid).cwd() == str(Path.cwd())  # or an admin's relative path would change
            left_behind = write(Path(first.args[-1]), "upload", "")
            with pytest.raises(TimeoutExpired):
                first.wait(0.5)
        wait_until(lambda: first.returncode is not None and not left_behind.exists())
        with research.connection():
            assert research.process.poll() is None
