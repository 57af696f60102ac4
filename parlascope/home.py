"""The data folder, which holds everything that an installation stores."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from parlascope.errors import UserError


def open_home() -> Path:
    home = Path(os.environ.get("PARLASCOPE_HOME") or user_data_path("parlascope")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_uid == os.geteuid() and set(os.listdir(home)) <= {"lost+found"}:  # noqa: PTH208
            home.chmod(home.stat().st_mode & ~0o007)  # it is new, and other users must not read it
        (home / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(home, error) from error
    # Workers and jobs start in other folders, where a relative path would name another installation.
    os.environ["PARLASCOPE_HOME"] = str(home)
    return home


def unwritable(home: Path, error: OSError) -> UserError:
    advice = "Give this user permission to write there, or set PARLASCOPE_HOME to another folder."
    return UserError(f"{home} cannot be written: {error.strerror}. {advice}")


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
