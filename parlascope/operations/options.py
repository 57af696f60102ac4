"""A request as a command's arguments and options."""

import inspect
import os
from collections.abc import Callable
from datetime import date, datetime
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from django.core.exceptions import ValidationError

from parlascope.errors import UserError, listing
from parlascope.names import find_named
from parlascope.operations.forms import single_field
from parlascope.operations.requests import ARGUMENT, NO_OPTION, Input, Request, request_from


def with_request_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a parameter that is a request. In every path, ~ stands for the home folder."""
    parameters = inspect.signature(command).parameters.values()
    requests = {each.name: each.annotation for each in parameters if _is_request(each.annotation)}

    @wraps(command)
    def run(**given: Any) -> None:
        given = {name: _expanded(value) for name, value in given.items()}
        for parameter, request_type in requests.items():
            typed = {field.name: (field, given.pop(f"{parameter}_{field.name}")) for field in _offered(request_type)}
            values = {name: _checked(field, value) for name, (field, value) in typed.items() if value is not None}
            given[parameter] = request_from(request_type, values, list)
        command(**given)

    shown = []
    for each in parameters:
        if each.name in requests:
            shown += [_parameter(f"{each.name}_{field.name}", field) for field in _offered(each.annotation)]
        else:
            shown.append(each.replace(kind=each.KEYWORD_ONLY))
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run


def _is_request(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Request)


def _offered(request_type: type[Request]) -> list[Input]:
    return [field for field in request_type.inputs.values() if field.option != NO_OPTION]


def _option_name(field: Input) -> str:
    name = field.name.replace("_", "-")
    if field.option == ARGUMENT:
        return field.metavar or name.upper()
    is_switch = field.kind is bool and field.default is not False
    return field.option or (f"--{name}/--no-{name}" if is_switch else f"--{name}")


def _parameter(name: str, field: Input) -> inspect.Parameter:
    kind: Any = str if field.is_row or field.named or field.parse else datetime if field.kind is date else field.kind
    choices = f"One of: {listing(field.choices)}." if field.choices and not field.parse else ""
    text = field.help or (f"{field.label}." if field.label else "")
    options: dict[str, Any] = {"help": f"{text} {choices}".strip(), "formats": ["%Y-%m-%d"]}
    if field.is_tuple and field.option != ARGUMENT:
        options["help"] += " Repeat it for several."
    if field.option == ARGUMENT:
        about: Any = typer.Argument(metavar=_option_name(field), **options)
    else:
        about = typer.Option(_option_name(field), **options)
    default = inspect.Parameter.empty if field.is_required else None if field.is_tuple else field.default
    annotation = Annotated[list[kind] if field.is_tuple else kind, about]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _expanded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_expanded, value))
    # Path's own method raises for an unknown user.
    return Path(os.path.expanduser(value)) if isinstance(value, Path) else value  # noqa: PTH111


def _checked(field: Input, value: Any) -> Any:
    if isinstance(value, list):
        if len(value) > field.max_items and field.kind is not Path:
            raise UserError(f"{_option_name(field)} can be given at most {field.max_items:,} times.")
        return [_checked(field, each) for each in value]
    if field.parse:
        return field.parse(value)
    if field.is_row:
        return find_named(field.kind.objects.all(), value)
    if field.named or field.choices:
        things = field.named() if field.named else {each: each for each in field.choices or ()}
        if value not in things and value != field.default:
            raise UserError(f"{_option_name(field)}: “{value}” is not one of: {listing(things)}.")
        return things.get(value, value)
    try:
        return value if field.kind is Path else single_field(field, required=field.is_required).clean(value)
    except ValidationError as error:
        raise UserError(f"{_option_name(field)}: {' '.join(error.messages)}") from error
