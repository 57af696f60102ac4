"""`parlascope doctor`: what is wrong with an installation, and how to fix it."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable

import typer
from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Model

from parlascope.celery import app as celery_app
from parlascope.errors import UserError, listing
from parlascope.home import unwritable
from parlascope.jobs.models import unserved_queues
from parlascope.ops import snapshots
from parlascope.ops.upgrades import has_pending_migrations
from parlascope.ui.console import AsJson, command_group, print_json

MIN_FREE_GB = 5  # a checkpoint of XLM-R and the finished model

app = command_group()


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check the data folder, disk, database, broker, workers and device. The command fails if any check does."""
    results: list[dict[str, object]] = []
    for name, check in CHECKS.items():
        try:
            results.append({"check": name, "ok": True, "message": check()})
        except UserError as error:
            results.append({"check": name, "ok": False, "message": str(error)})
        except DatabaseError:
            results.append({"check": name, "ok": False, "message": "This needs the database. Fix that first."})
        if not as_json:
            print(f"{'ok  ' if results[-1]['ok'] else 'FAIL'}  {name}: {results[-1]['message']}", flush=True)
    if as_json:
        print_json(results)
    raise typer.Exit(not all(result["ok"] for result in results))


def _folder() -> str:
    try:
        tempfile.TemporaryFile(dir=settings.HOME / "tmp").close()
    except OSError as error:
        raise unwritable(settings.HOME, error) from error
    return f"{settings.HOME} can be written."


def _disk() -> str:
    free = shutil.disk_usage(settings.HOME).free / 1e9
    if free < MIN_FREE_GB:
        raise UserError(f"Only {free:.1f} GB are free, and training needs {MIN_FREE_GB}. Free some space on that disk.")
    return f"{free:,.0f} GB are free."


def _database() -> str:
    try:
        snapshots.require_known(snapshots.applied_migrations(), "The database")
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                if (verdict := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise DatabaseError(verdict)
    except DatabaseError as error:
        is_file = connection.vendor == "sqlite"
        advice = "Restore a backup into a new data folder." if is_file else "Start it, or correct DATABASE_URL."
        raise UserError(f"{connection.display_name} says: {str(error).splitlines()[0]}. {advice}") from error
    if has_pending_migrations():
        raise UserError("It is new, or from an older version. `parlascope serve` backs it up and brings it up to date.")
    return f"{connection.display_name} answers, and is up to date."


def _files() -> str:
    paths = [path for model in apps.get_models() for path in _stored_paths(model)]
    if missing := [path for path in paths if not (settings.HOME / path).exists()]:
        advice = "Every machine needs the same data folder. If it is the right one, restore a backup."
        raise UserError(
            f"Files that the database refers to are missing from {settings.HOME}: {listing(missing, 3)}. {advice}"
        )
    return f"All {len(paths):,} files that the database refers to exist."


def _stored_paths(model: type[Model]) -> list[str]:
    """By convention, a `folder` or `file` is relative to the data folder, and so are a corpus's `parts`."""
    names = {field.name for field in model._meta.local_concrete_fields}
    stored = model._base_manager.all()
    paths = [path for name in names & {"folder", "file"} for path in stored.values_list(name, flat=True) if path]
    if model._meta.label == "corpus.CorpusVersion":
        paths += [f"{part}.sentences.parquet" for parts in stored.values_list("parts", flat=True) for part in parts]
    return paths


def _broker() -> str:
    try:
        with celery_app.connection_for_write(connect_timeout=3) as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:  # each broker's client has exceptions of its own
        raise UserError(f"Redis does not answer: {error} Start it, or correct REDIS_URL.") from error
    return "Redis answers." if settings.REDIS_URL else "Jobs go through a file in the data folder."


def _workers() -> str:
    if queues := unserved_queues():
        advice = "Run `parlascope worker`." if settings.REDIS_URL else "`parlascope serve` starts them."
        raise UserError(f"No worker is running for {listing(queues)} jobs. {advice}")
    return "Every kind of job has a worker."


def _device() -> str:
    """In a process of its own, since a broken driver can crash the process."""
    code = "from training.backends.encoder.devices import *; print(d := best_device(), 'in', training_precision(d))"
    probe = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True, check=False)
    if probe.returncode:
        raise UserError(f"torch does not start: {probe.stderr.strip().rpartition(chr(10))[2]}. Install it again.")
    if probe.stdout.startswith("cpu") and shutil.which("nvidia-smi"):
        raise UserError("This machine has NVIDIA's tools, but torch finds no GPU. Install a CUDA build of torch.")
    return f"Models train on {probe.stdout.strip()}."


CHECKS: dict[str, Callable[[], str]] = {
    "Data folder": _folder,
    "Disk": _disk,
    "Database": _database,
    "Files": _files,
    "Broker": _broker,
    "Workers": _workers,
    "Device": _device,
}
