"""JSON from a client. Python reads, prints and stores it by recursion, so its depth is limited."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rest_framework import exceptions, parsers, serializers

MAX_DEPTH = 50
TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."


class JSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        return _within_depth(partial(super().parse, *args, **kwargs))


class JSONField(serializers.JSONField):
    """In a form, this field holds JSON as text, which the parser has not read."""

    def to_internal_value(self, data: Any) -> Any:
        return _within_depth(partial(super().to_internal_value, data))


def _within_depth(read: Callable[[], Any]) -> Any:
    try:
        document = read()
    except RecursionError:
        raise exceptions.ParseError(TOO_DEEP) from None
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        if not (nested := [value for value in level if isinstance(value, dict | list)]):
            return document
        level = [value for each in nested for value in (each.values() if isinstance(each, dict) else each)]
    raise exceptions.ParseError(TOO_DEEP)
