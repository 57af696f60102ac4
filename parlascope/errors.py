"""The one exception that users read."""

from collections.abc import Iterable


class UserError(Exception):
    """A problem that the user can fix. Pages, jobs and commands show its message as it is."""


class FileError(UserError):
    """A problem at a known place in a user's file."""

    def __init__(self, file: str, cause: str, place: str = "") -> None:
        super().__init__(file, cause, place)  # so that it can be sent from one process to another
        self.file, self.cause, self.place = file, cause, place

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.cause}" if self.place else f"{self.file}: {self.cause}"


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return (", ".join(shown[:limit]) or "none") + rest
