"""A throwaway installation that is driven as a user would drive it: by its commands and over HTTP."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data"
CROATIAN = [DATA / "corpora" / name for name in ("sabor-plain.txt", "ParlaMint-HR.xml", "ParlaMint-BA.xml")]


class Installation:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.environment = os.environ | {"PARLASCOPE_HOME": str(self.folder / "home")}
        for name in ("DATABASE_URL", "REDIS_URL", "PYTHONDONTWRITEBYTECODE"):
            self.environment.pop(name, None)

    def start(self, *arguments):
        program = [sys.executable, "-m", "parlascope", *map(str, arguments)]
        return subprocess.Popen(program, env=self.environment, stdout=subprocess.PIPE, text=True)

    def run(self, *arguments):
        """The command's output, parsed if it is JSON. Its time is left in `seconds`."""
        started = time.perf_counter()
        process = self.start(*arguments)
        output = process.communicate()[0]
        self.seconds = time.perf_counter() - started
        if process.returncode:
            raise SystemExit(f"parlascope {arguments} failed")
        return json.loads(output) if "--json" in arguments else output

    def run_queued(self, *arguments):
        """Have the workers do it."""
        return self.run("job", "wait", self.run(*arguments, "--queue", "--json")["job"], "--json")

    @contextmanager
    def serving(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        with self.start("serve", "--port", self.port) as server:
            try:
                self._server_pid = server.pid
                greeting = "".join(iter(server.stdout.readline, "Press Ctrl-C to stop.\n"))
                self.admin_path = re.search(r"/first-admin/\S+", greeting)[0]
                yield server
            finally:
                server.terminate()
                server.wait()

    def memory_mb(self):
        """What the web process holds now, and the most that it has held."""
        status = Path(f"/proc/{self._server_pid}/status").read_text()
        now, peak = (int(re.search(rf"{key}:\s*(\d+)", status)[1]) * 1024 // 10**6 for key in ("VmRSS", "VmHWM"))
        return {"now": now, "peak": peak}


@contextmanager
def installation():
    with tempfile.TemporaryDirectory(prefix="parlascope-benchmark-") as folder:
        yield Installation(folder)


def report(figures):
    print(json.dumps(figures, indent=1, ensure_ascii=False), flush=True)
