"""What the API takes in, and the answers that several apps give."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils.datastructures import MultiValueDict
from rest_framework import serializers

from parlascope.accounts.models import User
from parlascope.errors import listing
from parlascope.names import MAX_NAME_LENGTH
from parlascope.provenance import MAX_SEED

MOST_ROWS_A_PAGE = 1000


class Input(serializers.Serializer):
    """Refuses a misspelt field, which a default would replace, and a repeated one, of which only the last counts."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, Mapping) and (unknown := sorted(set(data) - set(self.fields))):
            raise serializers.ValidationError(
                {"non_field_errors": [f"There is no field {unknown[0]!r}. The fields are: {listing(self.fields, 30)}."]}
            )
        if isinstance(data, MultiValueDict):
            for name, values in data.lists():
                takes_several = isinstance(self.fields[name], serializers.ListField | serializers.MultipleChoiceField)
                if len(values) > 1 and not takes_several:
                    raise serializers.ValidationError({name: [f"This takes one value, but was given {len(values)}."]})
        return super().to_internal_value(data)


class Paged(Input):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=10**9, help_text="Rows to pass over.")
    limit = serializers.IntegerField(default=100, min_value=1, max_value=MOST_ROWS_A_PAGE)


class Named(Input):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)


class Reference(serializers.IntegerField):
    """An id, which is read as the row that it names among those that the caller may use."""

    def __init__(self, among: Callable[[User], QuerySet], **options: Any) -> None:
        super().__init__(**options)
        self._among = among

    def to_internal_value(self, data: Any) -> Any:
        rows = self._among(self.context["request"].user)
        if found := rows.filter(pk=(pk := super().to_internal_value(data))).first():
            return found
        raise serializers.ValidationError(f"You have no {rows.model._meta.verbose_name} with the id {pk}.")


class AnyOf(serializers.ListField):
    """Texts of which any may match: a repeated field, or in JSON a list or a single text."""

    def __init__(self, help_text: str) -> None:
        child = serializers.CharField(allow_blank=True, max_length=300)
        super().__init__(child=child, default=list, max_length=100, help_text=help_text)

    def to_internal_value(self, data: Any) -> list[str]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


def several(child: serializers.Field, most: int = 1000, **options: Any) -> serializers.ListField:
    """Unless it is `required`, the list is empty by default."""
    presence = {"allow_empty": False} if options.get("required") else {"default": list}
    return serializers.ListField(child=child, max_length=most, **presence, **options)


def text(help_text: str | None = None, most: int = 300) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=most, help_text=help_text)


def seed() -> serializers.IntegerField:
    return serializers.IntegerField(default=1, min_value=0, max_value=MAX_SEED)


def upload(**options: Any) -> serializers.FileField:
    """An empty file is left to its reader, whose message names it."""
    return serializers.FileField(allow_empty_file=True, **options)


class Link(serializers.Serializer):
    link = serializers.URLField(help_text="It works once, and is not shown again.")
