"""Servers, and installations that are driven by their commands."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.conf import settings

from tests import servers


@pytest.fixture(autouse=True)
def without_other_tests_files():
    """A backup would take them along."""
    for top_folder in settings.HOME.iterdir():
        if top_folder.is_dir() and top_folder.name != "tmp":
            shutil.rmtree(top_folder)


@pytest.fixture
def postgres():
    if not servers.POSTGRES:
        pytest.skip("Debian's PostgreSQL is not installed")
    with servers.postgres_server() as service:
        yield service


@pytest.fixture
def redis():
    if not servers.REDIS:
        pytest.skip("Redis is not installed")
    with servers.redis_server() as service:
        yield service


class Installation:
    def __init__(self, home, **settings):
        self.home, self.environment = home, os.environ | {"PARLASCOPE_HOME": str(home)} | settings
        del self.environment["DJANGO_ALLOW_ASYNC_UNSAFE"]

    def __call__(self, *arguments, fails=False):
        done = subprocess.run(self._program(arguments), env=self.environment, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    @contextmanager
    def running(self, *arguments):
        with subprocess.Popen(self._program(arguments), env=self.environment) as process:
            try:
                yield process
            finally:
                process.terminate()

    @staticmethod
    def _program(arguments):
        return [sys.executable, "-m", "parlascope", *map(str, arguments)]
