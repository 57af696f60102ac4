"""A request as the fields of an API operation."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, get_origin

from django.utils.datastructures import MultiValueDict
from rest_framework import serializers

from parlascope.errors import listing
from parlascope.operations.requests import Input, Request, request_from
from parlascope.ui.uploads import uploads_of


@cache
def serializer_for(request_type: type[Request]) -> type[serializers.Serializer]:
    """Its `validated_data` is the request."""
    fields = {name: _api_field(field) for name, field in request_type.inputs.items()}
    name = request_type.__name__.removesuffix("Request") or "Empty"  # the schema adds that word
    return type(name, (_RequestSerializer,), fields | {"request_type": request_type, "__doc__": " "})


class _RequestSerializer(serializers.Serializer):
    """Refuses a misspelt field, which a default would replace, and a repeated one, of which only the last counts."""

    request_type: type[Request]

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            message = f"There is no field {unknown[0]!r}. The fields are: {listing(self.fields, 30)}."
            raise serializers.ValidationError({"non_field_errors": [message]})
        if isinstance(data, MultiValueDict):
            for name, values in data.lists():
                if len(values) > 1 and not isinstance(self.fields[name], serializers.ListField):
                    raise serializers.ValidationError({name: [f"This takes one value, but was given {len(values)}."]})
        return super().to_internal_value(data)

    def validate(self, values: dict[str, Any]) -> Any:
        return request_from(self.request_type, values, uploads_of(self.context["request"]).save)


def _api_field(field: Input) -> serializers.Field:
    options: dict[str, Any] = {"help_text": field.help or None, "allow_null": field.is_optional}
    if not field.is_required:
        options["default"] = list(field.default) if isinstance(field.default, tuple) else field.default
    if field.is_tuple:
        child = _single_field(field, {})
        return _ListField(child=child, max_length=field.max_items, allow_empty=not field.is_required, **options)
    return _single_field(field, options)


def _single_field(field: Input, options: dict[str, Any]) -> serializers.Field:
    if field.is_row:
        return _RowField(field, **options)
    if field.named:
        return _NamedField(field, allow_blank=field.is_optional, **options)
    if field.choices:
        return serializers.ChoiceField(list(field.choices), allow_blank=field.default == "", **options)
    if field.kind is str:
        limits = {"max_length": field.max_length, "trim_whitespace": field.strip}
        return serializers.CharField(allow_blank=field.default in ("", ()) or not field.strip, **limits, **options)
    if field.kind in (int, float):
        number = serializers.IntegerField if field.kind is int else serializers.FloatField
        return number(min_value=field.minimum, max_value=field.maximum, **options)
    if field.kind is Path:  # an empty file is left to its reader, whose message names it
        return serializers.FileField(allow_empty_file=True, **options)
    if get_origin(field.kind) is dict:
        return serializers.JSONField(**options, validators=[_require_object])
    plain = {bool: serializers.BooleanField, date: serializers.DateField}
    return (plain.get(field.kind) or serializer_for(field.kind))(**options)


def _require_object(value: Any) -> None:
    if not isinstance(value, dict):
        raise serializers.ValidationError("Expected an object.")


class _ListField(serializers.ListField):
    def to_internal_value(self, data: Any) -> list[Any]:
        """In JSON, one text stands for a list of it."""
        return super().to_internal_value([data] if isinstance(data, str) else data)


class _RowField(serializers.IntegerField):
    """An id, which is read as the row that it names among those that the caller may use."""

    def __init__(self, field: Input, **options: Any) -> None:
        super().__init__(**options)
        self._field = field

    def to_internal_value(self, data: Any) -> Any:
        rows = self._field.rows_for(self.context["request"].user)
        if found := rows.filter(pk=(pk := super().to_internal_value(data))).first():
            return found
        raise serializers.ValidationError(f"You have no {rows.model._meta.verbose_name} with the id {pk}.")


class _NamedField(serializers.CharField):
    def __init__(self, field: Input, **options: Any) -> None:
        super().__init__(**options)
        self._named = field.named

    def run_validation(self, *data: Any) -> Any:
        assert self._named
        if not (name := super().run_validation(*data)):
            return None
        if name not in (things := self._named()):
            raise serializers.ValidationError(f"Nothing has this name. Known names: {listing(things)}.")
        return things[name]
