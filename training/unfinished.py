"""Experiments and scorings appear before their job has ended, so that a stopped one can be resumed."""

from collections.abc import Callable
from typing import Any

from parlascope.accounts.models import User
from parlascope.errors import UserError


def free_name(
    existing: Any, name: str, owner: User | None, is_empty: Callable[[Any], bool], discard: Callable[[Any], None]
) -> None:
    """A try that stopped with nothing done gives way to its owner's next try under the same name."""
    earlier = existing.filter(name=" ".join(name.split()), created_by=owner).first()
    if earlier is None or earlier.is_complete:
        return
    if not is_empty(earlier):
        raise UserError(f"“{earlier}” exists already, and is unfinished. Resume or discard it, or choose another name.")
    discard(earlier)
