"""The names by which users refer to corpora, studies, models and analyses."""

from typing import TypeVar

from django.db.models import Model, QuerySet

from parlascope.errors import UserError, listing

MAX_NAME_LENGTH = 100
Named = TypeVar("Named", bound=Model)


def new_name(existing: QuerySet[Named], name: str) -> str:
    """Normalise the name of something new, or say why it cannot be used."""
    name = " ".join(name.split())
    noun = existing.model._meta.verbose_name
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise UserError(f"Give the {noun} a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    if existing.filter(name=name).exists():
        raise UserError(f"The {noun} “{name}” exists already. Choose another name.")
    return name


def find_named(existing: QuerySet[Named], name: str) -> Named:
    if found := existing.filter(name=" ".join(name.split())).first():
        return found
    known = listing(existing.values_list("name", flat=True))
    raise UserError(f"There is no {existing.model._meta.verbose_name} named “{name}”. Known names: {known}.")
