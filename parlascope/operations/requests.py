"""How a request declares its fields.

    class RoundRequest(Request):
        size: Annotated[int, Field("Sentences to add.", minimum=1)] = 300

A field is a str, int, float, bool, date, Path or a model's row. It may be optional, or a tuple of those. A Path is an
upload on pages and in the API. The API alone also takes another request or a dict. A check that concerns several
fields goes in `__post_init__`, and raises a UserError.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Union, dataclass_transform, get_args, get_origin, get_type_hints

from django.db.models import Model, QuerySet

from parlascope.names import MAX_NAME_LENGTH
from parlascope.provenance import MAX_SEED

ARGUMENT, NO_OPTION = "argument", "none"  # values of Field.option


def row(help: str = "", **options: Any) -> Any:
    """A Field for one required row, as in `corpus: Corpus = row()`. django-stubs claims Annotated[Model, ...]."""
    return dataclasses.field(metadata=options | {"help": help})


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(row,))
class Request:
    """Each subclass is a frozen dataclass with keyword arguments."""

    inputs: ClassVar[dict[str, "Input"]]

    def __init_subclass__(cls) -> None:
        fields: Any = dataclasses.fields(dataclass(frozen=True, kw_only=True)(cls))  # type: ignore[arg-type]
        hints = get_type_hints(cls, include_extras=True)
        cls.inputs = {field.name: _input(field, hints[field.name]) for field in fields}


@dataclass(frozen=True)
class Field:
    """In nested annotations, an outer Field changes what an inner one has set."""

    help: str = ""
    label: str = ""  # on a page; by default the field's name
    minimum: float | None = None
    maximum: float | None = None
    max_length: int = 300  # of a text
    max_items: int = 1000  # of a tuple
    strip: bool = True
    choices: Mapping[str, str] | None = None  # each value with its title
    named: Callable[[], Mapping[str, Any]] | None = None  # things that are chosen by their names
    among: Callable[[Any], QuerySet] | None = None  # the rows that a user may choose; by default all
    option: str = ""  # in a command; by default the field's name with dashes
    metavar: str = ""  # of a command's argument; by default the field's name
    parse: Callable[[str], Any] | None = None  # for a command that takes more spellings, or a file in place of a name


Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH, option=ARGUMENT)]
Seed = Annotated[int, Field("The same seed gives the same result.", minimum=0, maximum=MAX_SEED)]


@dataclass(frozen=True, kw_only=True)
class Input(Field):
    """A field with its name, type and default, as the three interfaces read it."""

    name: str
    kind: Any  # of the value, or of each value in a tuple
    is_tuple: bool
    is_optional: bool
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def is_row(self) -> bool:
        return isinstance(self.kind, type) and issubclass(self.kind, Model)

    def rows_for(self, user: Any) -> QuerySet:
        return self.among(user) if self.among else self.kind.objects.all()


def request_from(request_type: Any, values: Mapping[str, Any], save: Callable[[list[Any]], list[Path]]) -> Any:
    """From an interface's checked values. `save` turns its files into paths. What is missing has its default."""
    given = {}
    for name, field in request_type.inputs.items():
        if name in values:
            value = values[name]
            if field.kind is Path and value:
                value = save(value) if field.is_tuple else save([value])[0]
            if field.is_tuple and value is not None:
                value = tuple(each for each in value if each != "" or not field.strip)  # as a form skips blank lines
            given[name] = value
    return request_type(**given)


def _input(field: dataclasses.Field, hint: Any) -> Input:
    options = dict(field.metadata)
    shape: dict[str, Any] = {"is_tuple": False, "is_optional": False}
    while (origin := get_origin(hint)) in (Annotated, tuple, Union, UnionType):
        arguments = get_args(hint)
        if origin is Annotated:
            for each in reversed(arguments[1:]):
                changed = {name: value for name, value in vars(each).items() if value != getattr(Field, name)}
                options = changed | options
        else:
            shape["is_tuple" if origin is tuple else "is_optional"] = True
        hint = next(each for each in arguments if each is not NoneType)
    return Input(name=field.name, kind=hint, default=field.default, **shape, **options)
