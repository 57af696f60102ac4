"""The data folder, which holds everything that an installation stores."""

import os
import secrets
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


def migrate_if_needed() -> None:
    """Bring the database up to date. Two commands may meet a new data folder at the same moment."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with FileLock(settings.HOME / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
