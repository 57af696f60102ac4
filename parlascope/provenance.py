"""What every stored artefact records about how it was created."""

import hashlib
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path

MAX_SEED = 2**31 - 1  # the largest that every library and database here accepts


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def library_versions(*libraries: str) -> dict[str, str]:
    return {name: _version(name) for name in ("parlascope", *libraries)}


@cache
def _version(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:  # fasttext comes from a differently named build on each Python
        return version(packages_distributions()[name][0])
