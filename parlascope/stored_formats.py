"""Every stored thing records the number of its format, which is checked before its files are read."""

from parlascope.errors import UserError


def require_format(subject: str, found: object, newest: int) -> None:
    """`subject` begins a sentence: "The corpus “Sabor”"."""
    if type(found) is not int or not 1 <= found <= newest:
        raise UserError(
            f"{subject} is stored in format {found}, and this version of Parlascope reads formats up to {newest}. "
            "Install the version that made it, or a later one."
        )
