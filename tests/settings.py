"""The real settings, in a data folder of the tests' own. With PARLASCOPE_TEST_SERVERS, on PostgreSQL and Redis."""

import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

from tests.servers import postgres_server, redis_server

os.environ["PARLASCOPE_HOME"] = tempfile.mkdtemp(prefix="parlascope-tests-")
atexit.register(shutil.rmtree, os.environ["PARLASCOPE_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL"):  # the tests must never reach a real installation
    os.environ.pop(name, None)
if os.environ.get("PARLASCOPE_TEST_SERVERS"):
    atexit.register((_servers := ExitStack()).close)
    os.environ["DATABASE_URL"] = _servers.enter_context(postgres_server()).url + "_of_tests"
    os.environ["REDIS_URL"] = _servers.enter_context(redis_server()).url
os.environ["HF_HUB_OFFLINE"] = "1"  # the suite builds its own models, and needs no network
os.environ["OMP_NUM_THREADS"] = "1"  # the tests' processes share the cores, and their models are tiny
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread

from parlascope.settings import *  # noqa: E402, F403
from parlascope.settings import DATABASES  # noqa: E402

# The same database that a server, worker or job opens when a test starts one.
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
