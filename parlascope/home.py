"""The data folder, which holds everything that an installation stores."""

import os
import secrets
import sys
import time
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def open_home() -> Path:
    home = Path(os.environ.get("PARLASCOPE_HOME") or user_data_path("parlascope")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "tmp").mkdir(exist_ok=True)
    # Workers and jobs start in other folders, where a relative path would name another installation.
    os.environ["PARLASCOPE_HOME"] = str(home)
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def pending_migrations() -> bool:
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_if_needed() -> None:
    """Bring the database up to date, after a backup. Two commands may meet it at the same moment."""
    from django.conf import settings
    from django.core.management import call_command

    from parlascope import snapshots

    with FileLock(settings.HOME / "migrate.lock"):
        snapshots.require_known(applied := snapshots.applied_migrations(), "The database")
        if not pending_migrations():
            return
        if applied and snapshots.has_data():
            from parlascope.backing_up import write_backup

            (folder := settings.HOME / "backups").mkdir(exist_ok=True)
            write_backup(path := folder / f"before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}.zip", with_files=False)
            print(f"Upgrading the database. A copy of it as it was is in {path}.", file=sys.stderr)
        call_command("migrate", verbosity=0, skip_checks=True)
