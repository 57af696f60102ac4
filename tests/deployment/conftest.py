"""Real PostgreSQL and Redis servers of the tests' own, and installations that are driven by their commands."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import free_port, wait_until


class Service:
    def __init__(self, arguments, is_ready, stop_signal, user=None):
        self._arguments, self._is_ready, self._stop_signal, self._user = arguments, is_ready, stop_signal, user

    def start(self):
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
        self._process = subprocess.Popen(self._arguments, user=self._user, **quietly)
        wait_until(lambda: subprocess.run(self._is_ready, **quietly).returncode == 0)

    def stop(self):
        self._process.send_signal(self._stop_signal)
        self._process.wait(30)


@pytest.fixture
def postgres():
    programs = max((path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None)
    if programs is None:
        pytest.skip("Debian's PostgreSQL is not installed")
    user, port = "postgres" if os.geteuid() == 0 else None, str(free_port())  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        setup = [programs / "initdb", folder, "--username=tests", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run(setup, user=user, cwd="/", check=True, capture_output=True)
        arguments = [programs / "postgres", "-D", folder, "-p", port, "-k", folder, "-h", "127.0.0.1"]
        service = Service(arguments, [programs / "pg_isready", "-h", "127.0.0.1", "-p", port], signal.SIGINT, user)
        service.url = f"postgres://tests@127.0.0.1:{port}/postgres"
        service.start()
        yield service
        service.stop()


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    port = str(free_port())
    arguments = ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""]
    service = Service(arguments, ["redis-cli", "-p", port, "ping"], signal.SIGKILL)
    service.url = f"redis://127.0.0.1:{port}"
    service.start()
    yield service
    service.stop()


class Installation:
    def __init__(self, home, **settings):
        self.home, self._environment = home, os.environ | {"PARLASCOPE_HOME": str(home)} | settings

    def __call__(self, *arguments, fails=False):
        done = subprocess.run(self._program(arguments), env=self._environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    @contextmanager
    def running(self, *arguments):
        with subprocess.Popen(self._program(arguments), env=self._environment) as process:
            try:
                yield process
            finally:
                process.terminate()

    @staticmethod
    def _program(arguments):
        return [sys.executable, "-m", "parlascope", *map(str, arguments)]
