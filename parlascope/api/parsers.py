"""Request bodies in JSON."""

import json
from collections import Counter
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser
from rest_framework.utils.json import strict_constant


class UniqueKeysParser(JSONParser):
    """Refuses a repeated key, of which Python would keep the last value."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return json.load(stream, object_pairs_hook=_without_repeats, parse_constant=strict_constant)
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ParseError(f"The field {key!r} is given {times} times. Give it once, with a list if it takes one.")
    return dict(pairs)
