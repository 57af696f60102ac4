"""Keep Celery workers running, for `parlascope serve` and `parlascope worker`."""

import logging
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Annotated

import typer
from django.conf import settings

from parlascope.errors import UserError, listing
from parlascope.jobs.processes import start_child
from parlascope.ui.console import command_group

SECONDS_TO_STOP = 10

app = command_group()
logger = logging.getLogger(__name__)


class WorkerPool:
    """A worker for each entry of `workers` (see WORKERS in the settings), restarted if it dies."""

    def __init__(self, workers: dict[str, int]) -> None:
        self._workers = workers
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._stopping = threading.Event()
        self._monitor = threading.Thread(target=self._keep_running, daemon=True)

    def __enter__(self) -> None:
        for queue in self._workers:
            self._start(queue)
        self._monitor.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._monitor.join()
        for process in self._processes.values():
            process.terminate()
        for process in self._processes.values():
            with process:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(SECONDS_TO_STOP)
                process.kill()

    def _start(self, queue: str) -> None:
        self._processes[queue] = start_child("parlascope.jobs.worker", queue, self._workers[queue])

    def _keep_running(self) -> None:
        while not self._stopping.wait(1):
            for queue, process in self._processes.items():
                if process.poll() is not None:
                    logger.warning("The worker for %s ended (%s). Starting another.", queue, process.returncode)
                    with process:  # closes its pipe
                        self._start(queue)


@app.command()
def worker(
    queue: Annotated[list[str] | None, typer.Option(help="Take only data, training or bias jobs. Repeat it.")] = None,
) -> None:
    """Run workers without the web server. Ctrl-C stops them."""
    if unknown := set(queue or []) - set(settings.WORKERS):
        raise UserError(f"There is no queue “{min(unknown)}”. The queues are: {listing(settings.WORKERS)}.")
    workers = {name: concurrency for name, concurrency in settings.WORKERS.items() if not queue or name in queue}
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with WorkerPool(workers), suppress(KeyboardInterrupt):
        print("The workers are running. Press Ctrl-C to stop.", flush=True)
        while True:
            time.sleep(60)  # with Polars loaded, Ctrl-C would not end a wait for a lock
