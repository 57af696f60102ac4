from collections.abc import Iterable
from typing import Any

from django import forms

from annotation.models import Coder


class SeatsField(forms.TypedMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, coders: Iterable[Coder], **options: Any) -> None:
        choices = []
        for coder in coders:
            holder = coder.user or ("has imported labels" if coder.imported_column else "seat is empty")
            choices.append((coder.number, f"{coder} ({holder})"))
        super().__init__(choices=choices, coerce=int, **options)
