"""A request as a page's form."""

from datetime import date
from pathlib import Path
from typing import Any, Generic, TypeVar

from django import forms
from django.http import HttpRequest, QueryDict

from parlascope.operations.requests import Input, Request, request_from
from parlascope.ui.forms import FilesField
from parlascope.ui.uploads import uploads_of

AnyRequest = TypeVar("AnyRequest", bound=Request)


class RequestForm(forms.Form, Generic[AnyRequest]):
    """A subclass can leave fields out, choose widgets, and declare fields that replace or add to the request's."""

    leave_out: tuple[str, ...] = ()
    widgets: dict[str, Any] = {}

    def __init__(
        self, request: HttpRequest, request_type: type[AnyRequest], *, in_query: bool = False, **options: Any
    ) -> None:
        """A form that is `in_query` reads the address. It is bound unless that lacks a required field."""
        super().__init__(**options)
        self._request, self._request_type, self._is_in_query = request, request_type, in_query
        self._inputs = {name: each for name, each in request_type.inputs.items() if name not in self.leave_out}
        own = {name: form_field(each, request.user, self.widgets.get(name)) for name, each in self._inputs.items()}
        self.fields = own | self.fields
        self.order_fields(self.field_order)
        if in_query:
            self._read_query(request.GET)
        elif request.method == "POST":
            self._bind(request.POST)

    def wanted(self, **changes: Any) -> AnyRequest:
        """The request of a valid form. This saves its uploads, and may raise a UserError."""
        return request_from(self._request_type, self.cleaned_data | changes, uploads_of(self._request).save)

    def clean(self) -> None:
        if self._is_in_query and (unknown := set(self.data) - {*self.fields, "download"}):
            self.add_error(None, f"The address has “{min(unknown)}”, which this page does not know.")
        for name, field in self.fields.items():
            takes_several = isinstance(field, _LinesField) or getattr(field.widget, "allow_multiple_selected", False)
            if len(self.data.getlist(name)) > 1 and not takes_several:  # type: ignore[attr-defined]
                self.add_error(None, f"“{name}” is given more than once, but it takes one value.")

    def _read_query(self, query: QueryDict) -> None:
        if not all(query.get(name) for name, each in self._inputs.items() if each.is_required):
            for name in self._inputs.keys() & query.keys():
                self.initial[name] = query.getlist(name) if self._inputs[name].is_tuple else query[name]
            return
        data = query.copy()
        for name, each in self._inputs.items():
            if data.getlist(name) == [""]:
                del data[name]
            if each.default is True:  # a cleared box sends nothing, and an address without it must keep the default
                self.fields[name].widget = forms.Select(choices=[(True, "Yes"), (False, "No")])
                values = data.getlist(name, ["True"])
                data.setlist(name, [str(self.fields[name].to_python(value)) for value in values])
        self._bind(data)

    def _bind(self, given: QueryDict) -> None:
        data = given.copy()
        for name, each in self._inputs.items():
            if self.fields[name].required and not (each.is_required or each.is_tuple):
                data.setdefault(name, str(each.default))
        self.is_bound, self.data, self.files = True, data, self._request.FILES


def form_field(field: Input, user: Any, widget: Any = None) -> forms.Field:
    options: dict[str, Any] = {"label": field.label or None, "help_text": field.help, "widget": widget}
    options["required"] = field.is_required or (field.kind is not bool and field.default not in (None, "", ()))
    options["initial"] = None if field.is_required else field.default
    if field.is_row or field.named or field.choices:
        return _choice_field(field, user, options)
    if field.kind is Path:
        return FilesField(**options) if field.is_tuple else forms.FileField(allow_empty_file=True, **options)
    return _LinesField(field, **options) if field.is_tuple else single_field(field, **options)


def single_field(field: Input, **options: Any) -> forms.Field:
    """For one typed value, with its limits."""
    if field.kind is str:
        empty = None if field.is_optional else ""
        return forms.CharField(max_length=field.max_length, strip=field.strip, empty_value=empty, **options)
    if field.kind is date:
        options["widget"] = forms.DateInput({"type": "date"})
        return forms.DateField(**options)
    if field.kind is bool:
        options["required"] = False
        return forms.BooleanField(**options)
    number: Any = {int: forms.IntegerField, float: forms.FloatField}[field.kind]
    return number(min_value=field.minimum, max_value=field.maximum, **options)


def _choice_field(field: Input, user: Any, options: dict[str, Any]) -> forms.Field:
    if field.is_tuple:
        options["widget"] = options["widget"] or forms.CheckboxSelectMultiple
    if field.is_row:
        if field.is_tuple:
            return forms.ModelMultipleChoiceField(field.rows_for(user), **options)
        return forms.ModelChoiceField(field.rows_for(user), empty_label=None if field.is_required else "–", **options)
    things = field.named() if field.named else {value: value for value in field.choices or ()}
    titles = list((field.choices or {name: name for name in things}).items())
    if field.is_tuple:
        return forms.TypedMultipleChoiceField(choices=titles, coerce=things.__getitem__, **options)
    if not options["required"] or (field.is_required and not options["widget"]):
        titles.insert(0, ("", "Choose…" if field.is_required else "–"))
    empty = None if field.is_optional else ""
    return forms.TypedChoiceField(choices=titles, coerce=things.__getitem__, empty_value=empty, **options)


class _LinesInput(forms.Textarea):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))

    def format_value(self, value: Any) -> str | None:
        return super().format_value("\n".join(value) if isinstance(value, list | tuple) else value)


class _LinesField(forms.CharField):
    """A value on each line, since a phrase may contain commas. An address may also repeat the field."""

    def __init__(self, field: Input, **options: Any) -> None:
        options["help_text"] += " One on each line."
        options["widget"] = _LinesInput({"rows": 3})
        super().__init__(**options)
        self._line, self._max_items = single_field(field), field.max_items

    def clean(self, value: Any) -> list[Any]:
        lines = [line for line in super().clean(value).splitlines() if line.strip()]
        if len(lines) > self._max_items:
            raise forms.ValidationError(f"Give at most {self._max_items:,} lines.")
        return list(map(self._line.clean, lines))
