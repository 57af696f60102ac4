"""An installation as a university runs it: PostgreSQL, Redis, several workers and an HTTPS proxy."""

import re
import urllib.request

import psycopg
import pytest

from tests.deployment.conftest import Installation
from tests.servers import wait_until
from tests.support import label_all, serving


@pytest.mark.django_db(transaction=True)
def test_work_moves_to_postgresql_and_redis_and_outlives_their_restarts(study, command, postgres, redis, tmp_path):
    label_all(study)
    command("study", "export", "Study", "-o", tmp_path / "before.jsonl")
    command("backup", tmp_path / "backup.zip")
    server = Installation(tmp_path / "server", DATABASE_URL=postgres.url, REDIS_URL=redis.url)
    server("restore", tmp_path / "backup.zip")
    server("study", "export", "Study", "-o", tmp_path / "after.jsonl")
    assert (tmp_path / "after.jsonl").read_bytes() == (tmp_path / "before.jsonl").read_bytes()

    def runs(state):
        with psycopg.connect(postgres.url) as database:
            query = "SELECT count(*) FROM jobs_job WHERE kind = 'experiment-run' AND state = %s"
            return database.execute(query, [state]).fetchone()[0]

    def has_ended():
        with psycopg.connect(postgres.url) as database:
            # Redis has lost its messages. The sweep would wait a minute before it sent them again.
            database.execute("UPDATE jobs_job SET sent_at = NULL WHERE state = 'queued'")
            return database.execute("SELECT finished_at FROM jobs_job WHERE id = %s", [job]).fetchone()[0]

    with server.running("worker"), server.running("worker", "--queue", "training"):
        plan = ["--study", "Study", "--base", "fasttext", "--seeds", 4, "--epochs", 5]
        job = server("experiment", "run", "E", *plan, "--queue", "--json")["job"]
        wait_until(lambda: runs("running") == 2)  # one on each worker
        for service in (redis, postgres):
            service.stop()
            service.start()
        wait_until(has_ended)
        server("job", "wait", job)
        assert [run["Seed"] for run in server("experiment", "show", "E", "--json")["tables"]["runs"]] == [1, 2, 3, 4]

        redis.stop()
        next(server.home.glob("datasets/*")).unlink()
        failures = {each["check"]: each["message"] for each in server("doctor", "--json", fails=True) if not each["ok"]}
        redis.start()
    assert set(failures) - {"Disk", "Device"} == {"Files", "Broker"}
    assert "correct REDIS_URL" in failures["Broker"]


def test_behind_an_https_proxy_the_checks_are_clean_and_cookies_are_secure(tmp_path):
    address = {"PARLASCOPE_URL": "https://parlascope.example.org"}
    assert "no issues" in Installation(tmp_path, **address)("check", "--deploy", "--fail-level", "WARNING")
    with serving(PARLASCOPE_HOME=str(tmp_path), **address) as server:
        assert server.admin_link.startswith("https://parlascope.example.org/first-admin/")
        assert urllib.request.urlopen(f"{server.url}/health/").read() == b"ok\n"
        page = urllib.request.urlopen(
            urllib.request.Request(f"{server.url}/login/", None, {"Host": "parlascope.example.org"})
        )
    assert re.match("csrftoken=.*; Secure", page.headers["Set-Cookie"])
    assert page.headers["Strict-Transport-Security"]
