"""Run a job from a command: the same row and the same child process, with a progress bar."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from parlascope.accounts.models import User
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.models import Job, State
from parlascope.jobs.supervisor import supervise
from parlascope.ui.console import print_json


def run_or_queue(order: services.JobOrder, queue: bool, as_json: bool = False) -> Job | None:
    """The finished job, or None when it was sent to the workers and the user has been told so."""
    if not queue:
        with progress_bar() as show:
            return run_to_end(order, None, show)
    job = services.enqueue(order, None)
    if as_json:
        print_json({"job": job.pk, "state": job.state})
    else:
        print(f"Queued as job {job.pk}. Follow it with `parlascope job wait {job.pk}`.")
        if job.lacks_worker:
            print("No worker is running. It will start with `parlascope serve` or `parlascope worker`.")
    return None


def run_to_end(order: services.JobOrder, owner: User | None, show: Callable[[Job], None], **fields: Any) -> Job:
    return require_done(_run(order, owner, show, **fields))


def run_parts(parent: Job, orders: dict[str, services.JobOrder]) -> Job | None:
    """Run as many parts at once as their worker would. Returns the first that failed or was cancelled, if any."""
    parts = Job.objects.filter(parent=parent)
    planned = parts.count() + len(orders)
    stopped: list[Job] = []

    def show(_: Job) -> None:
        services.owned_row(parent).update(**services.progress_of_parts(parent.pk, planned))

    def run_part(name: str) -> None:
        if stopped:
            return
        try:
            part = _run(orders[name], parent.owner, show, parent=parent, part_name=name)
            if part.state != State.DONE:
                stopped.append(part)
                for other in parts.active():
                    services.cancel(other)
        finally:
            connection.close()

    concurrency = min(settings.WORKERS[services.queue_of(order)] for order in orders.values())
    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(run_part, orders))
    return stopped[0] if stopped else None


def _run(order: services.JobOrder, owner: User | None, show: Callable[[Job], None], **fields: Any) -> Job:
    now = timezone.now()
    job = services.create(order, owner, state=State.RUNNING, attempt=1, started_at=now, heartbeat_at=now, **fields)
    try:
        supervise(job, lambda: show(Job.objects.get(pk=job.pk)))
    except BaseException:
        services.cancel(job)
        raise
    job.refresh_from_db()
    return job


def require_done(job: Job) -> Job:
    if job.state == State.CRASHED:
        raise UserError(f"{job.error} `parlascope job show {job.pk}` has the details.")
    if job.state == State.FAILED and (offer := job.result.get("follow_up")):
        raise UserError(f"{job.error}\n{offer['caption']}: run the command again with {offer['option']}.")
    if job.state != State.DONE:
        raise UserError(job.error or "The job was cancelled.")
    return job


@contextmanager
def progress_bar() -> Iterator[Callable[[Job], None]]:
    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda job: bar.update(task, completed=job.progress, description=job.stage or job.title)
