"""What every stored artefact records about the software that made it."""

from importlib.metadata import version


def library_versions(*libraries: str) -> dict[str, str]:
    return {name: version(name) for name in ("parlascope", *libraries)}
