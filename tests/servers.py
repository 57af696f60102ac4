"""Real PostgreSQL and Redis servers of the tests' own. This imports no Django, since the settings use it."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

POSTGRES = max((path.parent for path in Path("/usr/lib/postgresql").glob("*/bin/initdb")), default=None)
REDIS = shutil.which("redis-server")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Service:
    def __init__(self, url, arguments, is_ready, stop_signal, user=None):
        self.url = url
        self._arguments, self._is_ready, self._stop_signal, self._user = arguments, is_ready, stop_signal, user

    def start(self):
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
        self._process = subprocess.Popen(self._arguments, user=self._user, **quietly)
        wait_until(lambda: subprocess.run(self._is_ready, **quietly).returncode == 0)

    def stop(self):
        self._process.send_signal(self._stop_signal)
        self._process.wait(30)

    @contextmanager
    def running(self):
        self.start()
        try:
            yield self
        finally:
            self.stop()


@contextmanager
def postgres_server():
    user, port = "postgres" if os.geteuid() == 0 else None, str(free_port())  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        setup = [POSTGRES / "initdb", folder, "--username=tests", "--auth=trust", "--encoding=UTF8", "--no-sync"]
        subprocess.run(setup, user=user, cwd="/", check=True, capture_output=True)
        place = ["-h", "127.0.0.1", "-p", port]
        arguments = [POSTGRES / "postgres", "-D", folder, "-k", folder, "-F", *place]
        url = f"postgres://tests@127.0.0.1:{port}/postgres"
        with Service(url, arguments, [POSTGRES / "pg_isready", *place], signal.SIGINT, user).running() as service:
            yield service


def redis_server():
    port = str(free_port())
    arguments = [REDIS, "--port", port, "--bind", "127.0.0.1", "--save", ""]
    return Service(f"redis://127.0.0.1:{port}", arguments, ["redis-cli", "-p", port, "ping"], signal.SIGKILL).running()
