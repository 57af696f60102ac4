"""Bring the database up to date with the installed version, after a backup."""

import time

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from parlascope.ops import snapshots
from parlascope.ops.backup import write_backup
from parlascope.ui.console import tell


def has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_if_needed() -> None:
    with FileLock(settings.HOME / "migrate.lock"):  # two commands may start at the same moment
        if prepare_upgrade():
            call_command("migrate", verbosity=0, skip_checks=True)


def prepare_upgrade() -> bool:
    """Whether there are migrations to apply. If so, a database that has data is backed up."""
    snapshots.require_known(applied := snapshots.applied_migrations(), "The database")
    if (is_pending := has_pending_migrations()) and applied and snapshots.has_data():
        (folder := settings.HOME / "backups").mkdir(exist_ok=True)
        write_backup(path := folder / f"before-upgrade-{time.strftime('%Y%m%d-%H%M%S')}.zip", with_files=False)
        tell(f"Upgrading the database. A copy of the old one is in {path}.")
    return is_pending
