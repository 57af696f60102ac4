from pathlib import Path
from typing import Any

from django import forms

from parlascope.accounts.models import User
from parlascope.forms import FilesField, FilesInput
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import LANGUAGES


class ImportForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="For example “Sabor 2003–2020”.")
    language = forms.ChoiceField(choices=[("", "Choose…"), *LANGUAGES.items()])
    uploads = FilesField(
        required=False,
        label="Files or archives",
        help_text="With ParlaMint, include the person and organisation lists: they hold names and parties.",
    )
    folder = FilesField(required=False, label="Or a whole folder", widget=FilesInput({"webkitdirectory": True}))
    server_path = forms.CharField(required=False, label="Or a file or folder on the server")
    parliament = forms.CharField(
        required=False, max_length=40, help_text="A short code such as HR. Leave it empty to use the files' own."
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        if not user.is_admin:  # it would let anybody read the server's files
            del self.fields["server_path"]

    def clean(self) -> None:
        if not any(self.cleaned_data.get(name) for name in ("uploads", "folder", "server_path")):
            self.add_error("uploads", "Choose at least one file.")

    def server_paths(self) -> list[Path]:
        typed = self.cleaned_data.get("server_path")
        return [Path(typed).expanduser()] if typed else []
