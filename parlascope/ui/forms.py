"""What all forms share: Bootstrap markup, several files in a field, service errors and stale edits."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from parlascope.errors import UserError

Form = TypeVar("Form", bound=forms.BaseForm)
CHANGED_ELSEWHERE = (
    "Not saved: this was changed in another tab, or by somebody else, after you opened the page. What you typed is "
    "still here. Open the page in a new tab to see the other change, or save again to replace it."
)


class BootstrapField(forms.BoundField):
    def build_widget_attrs(self, attrs: dict[str, Any], widget: forms.Widget | None = None) -> dict[str, Any]:
        attrs = super().build_widget_attrs(attrs, widget)
        if self.widget_type in ("checkboxselectmultiple", "radioselect"):
            return attrs  # Django would put the class on the list as well as on each box
        style = {"checkbox": "form-check-input", "select": "form-select"}.get(self.widget_type, "form-control")
        return attrs | {"class": f"{style} is-invalid" if self.errors else style}


class BootstrapRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = BootstrapField


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def __init__(self, **kwargs: Any) -> None:
        # An empty file is left to the reader, whose message names it.
        super().__init__(allow_empty_file=True, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [file for upload in data or [None] if (file := clean_one(upload, initial))]


@contextmanager
def errors_shown_in(form: forms.BaseForm) -> Iterator[None]:
    """Show a UserError above the form, with what the user typed still in it."""
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show a UserError on the next page, for a button that has no form to come back to."""
    try:
        yield
    except UserError as error:
        messages.error(request, str(error))


def submitted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's data and files, or None for a form that is only being shown."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def with_edit_check(form: Form, stored: object) -> Form:
    """Refuse a save from a page that was opened before `stored`, the JSON-like value that the form edits, changed.

    This validates a bound form, so call it once the form has all its fields. Read `stored` before that, since a
    ModelForm changes its instance while it validates.
    """
    current = hashlib.sha256(json.dumps(stored, sort_keys=True, default=str).encode()).hexdigest()
    form.fields["edited_version"] = forms.CharField(required=False, initial=current, widget=forms.HiddenInput)
    name = form.add_prefix("edited_version")
    if form.is_bound and form.data.get(name, current) != current:
        form.add_error(None, CHANGED_ELSEWHERE)
    if form.is_bound:
        data: Any = copy(form.data)
        data[name] = current
        form.data = data
    return form
