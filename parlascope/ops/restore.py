"""`parlascope restore`: a backup into a new installation, on either kind of database."""

import zipfile
import zlib
from pathlib import Path
from typing import Annotated

import typer
from django.conf import settings
from django.core.management import call_command

from parlascope.errors import FileError, UserError
from parlascope.ops import snapshots
from parlascope.ops.backup import FILES, FORMAT, MANIFEST
from parlascope.safe_files import write_file
from parlascope.stored_formats import require_format
from parlascope.tables.readers import parse_json
from parlascope.ui.console import command_group, tell

app = command_group()


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file that `parlascope backup` wrote.")]) -> None:
    """Fill an empty installation from a backup. Stop the server and the workers first."""
    if snapshots.has_data():
        raise UserError(
            "This installation has data, and a restore never overwrites any. Set PARLASCOPE_HOME to a new folder, "
            "and DATABASE_URL to a new database if you use one."
        )
    try:
        with zipfile.ZipFile(file) as archive:
            has_manifest = MANIFEST in archive.namelist()
            manifest = has_manifest and parse_json(archive.read(MANIFEST).decode(errors="replace"), str(file))
            if not isinstance(manifest, dict) or "format" not in manifest:
                raise FileError(str(file), "this is not a backup of Parlascope.")
            require_format(f"The backup {file}", manifest["format"], FORMAT)
            migrations = [(name, migration) for name, migration in manifest["migrations"]]
            snapshots.require_known(migrations, str(file))
            _unpack_files(archive, file)
            snapshots.load_tables(archive, migrations)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise FileError(str(file), f"the backup is damaged or incomplete ({error}). No data was restored.") from error
    call_command("migrate", verbosity=0, skip_checks=True)
    tell(f"Restored the backup of {manifest['made_at'][:16].replace('T', ' ')} UTC into {settings.HOME}.")
    if not manifest["with_files"]:
        tell("This backup has only the database. Use it with the data folder that it came from.")


def _unpack_files(archive: zipfile.ZipFile, file: Path) -> None:
    for name in archive.namelist():
        if name.startswith(FILES) and not name.endswith("/"):
            target = (settings.HOME / name.removeprefix(FILES)).resolve()
            if not target.is_relative_to(settings.HOME):
                raise FileError(str(file), "a file in it would be written outside the data folder.", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(name) as source:
                write_file(iter(lambda: source.read(2**20), b""), target)
