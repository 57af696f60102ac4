"""The data folder, which holds everything that an installation stores."""

import os
import secrets
import sys
import time
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from parlascope.errors import UserError


def open_home() -> Path:
    home = Path(os.environ.get("PARLASCOPE_HOME") or user_data_path("parlascope")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_uid == os.geteuid() and set(os.listdir(home)) <= {"lost+found"}:  # noqa: PTH208
            home.chmod(home.stat().st_mode & ~0o007)  # it was made for us, and other users must not read it
        (home / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(home, error) from error
    # Workers and jobs start in other folders, where a relative path would name another installation.
    os.environ["PARLASCOPE_HOME"] = str(home)
    return home


def unwritable(home: Path, error: OSError) -> UserError:
    advice = "Give this user the right to write there, or set PARLASCOPE_HOME to another folder."
    return UserError(f"{home} cannot be written: {error.strerror}. {advice}")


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

    with FileLock(settings.HOME / "migrate.lock"):
        if prepare_upgrade():
            call_command("migrate", verbosity=0, skip_checks=True)


def prepare_upgrade() -> bool:
    """Whether there are migrations to apply. If so, a database that has data is backed up."""
    from django.conf import settings

    from parlascope.ops import snapshots

    snapshots.require_known(applied := snapshots.applied_migrations(), "The database")
    if (is_pending := pending_migrations()) and applied and snapshots.has_data():
        from parlascope.ops.backup import write_backup

        (folder := settings.HOME / "backups").mkdir(exist_ok=True)
        write_backup(path := folder / f"before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}.zip", with_files=False)
        print(f"Upgrading the database. A copy of it as it was is in {path}.", file=sys.stderr)
    return is_pending
