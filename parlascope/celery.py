"""The Celery app. It has one task, whose message holds only a job's id."""

from functools import cache

from celery import Celery
from django.conf import settings
from filelock import FileLock

RUN_JOB = "parlascope.run_job"

app = Celery("parlascope", fixups=[])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    # Acknowledging late keeps a busy worker from reserving a job that an idle one could start.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
)


@cache
def prepare_broker() -> None:
    """The SQLite broker creates its tables and queues on first use, and two processes doing so at once collide."""
    if not settings.REDIS_URL:
        with FileLock(settings.HOME / "broker.lock"), app.connection_for_write() as broker:
            for queue in settings.WORKERS:
                broker.default_channel.queue_declare(queue)
