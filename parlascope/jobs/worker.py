"""One Celery worker: `python -m parlascope.jobs.worker QUEUE CONCURRENCY`."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from datetime import timedelta

from celery import signals
from kombu.transport.sqlalchemy import Transport as SqliteTransport

from parlascope import start_django
from parlascope.jobs.processes import when_parent_is_gone

SWEEP_SECONDS = 5
RESEND_AFTER = timedelta(seconds=60)

logger = logging.getLogger(__name__)
_busy_threads: set[int] = set()


def run_job(job_id: int) -> None:
    from django.db import connection

    from parlascope.jobs import services, supervisor

    try:
        _busy_threads.add(threading.get_ident())
        if not supervisor.stopping.is_set() and (job := services.claim(job_id)):
            supervisor.supervise(job)
            supervisor.keep_spare(job.queue)
    finally:
        _busy_threads.discard(threading.get_ident())
        connection.close()


def resend_ages(concurrency: int) -> Iterator[timedelta | None]:
    """For each sweep, the age at which a waiting job's message counts as lost.

    A job that waits for a busy worker has lost nothing. Sent again every minute, a long scoring's shards would
    leave thousands of messages for later jobs to wait behind.
    """
    yield timedelta(0)  # the worker before this one may have taken messages with it
    is_free = False
    while True:
        was_free, is_free = is_free, len(_busy_threads) < concurrency
        yield RESEND_AFTER if was_free and is_free else None  # and not just between two jobs


def keep_sweeping(queue: str, concurrency: int) -> None:
    from django.db import DatabaseError, connection
    from django.utils import timezone

    from parlascope.jobs import services, supervisor
    from parlascope.jobs.models import ServedQueue

    supervisor.keep_spare(queue)
    ages = resend_ages(concurrency)
    while not supervisor.stopping.is_set():
        try:
            ServedQueue.objects.update_or_create(name=queue, defaults={"seen_at": timezone.now()})
            services.sweep(queue, next(ages))
        except DatabaseError as error:
            logger.warning("The sweep for lost jobs will try again: %s", error)
            connection.close()
            ages = resend_ages(concurrency)  # a message that came during an outage was taken and not claimed
        # After a laptop's sleep every job looks dead, so the jobs get a moment to send a heartbeat.
        paused_at = 0.0
        while time.time() - paused_at > 2 * SWEEP_SECONDS:
            paused_at = time.time()
            supervisor.stopping.wait(SWEEP_SECONDS)


def stop(**_: object) -> None:
    """Celery would wait for the running jobs, which can take hours. We put them back in their queue and leave."""
    from parlascope.jobs.supervisor import stopping

    stopping.set()
    while _busy_threads:
        time.sleep(0.05)
    os._exit(0)  # Celery's own teardown takes seconds, and the job rows need none of it


def set_polling_interval(seconds: float) -> None:
    """For the SQLite broker, whose default is a second. Kombu would pass the option on to SQLAlchemy, which refuses it.

    If Kombu stops reading this attribute, jobs only start later.
    """
    SqliteTransport.polling_interval = seconds


def main(queue: str, concurrency: int) -> None:
    start_django()
    from parlascope.celery import RUN_JOB, app, prepare_broker
    from parlascope.jobs.supervisor import INTERACTIVE_QUEUES

    set_polling_interval(0.1 if queue in INTERACTIVE_QUEUES else 0.5)
    prepare_broker()
    app.task(name=RUN_JOB)(run_job)
    sweeper = threading.Thread(target=keep_sweeping, args=[queue, concurrency], daemon=True)
    signals.worker_ready.connect(lambda **_: sweeper.start(), weak=False)
    signals.worker_shutting_down.connect(stop)
    when_parent_is_gone(lambda: os.kill(os.getpid(), signal.SIGTERM))

    # Prefork children may not start processes, and the work runs in a process of its own anyway.
    app.Worker(
        queues=[queue],
        pool_cls="threads",
        concurrency=concurrency,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
