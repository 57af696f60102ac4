from pathlib import Path
from typing import Any

from django import forms
from django.http import QueryDict

from parlascope.accounts.models import User
from parlascope.corpus.filters import Filters
from parlascope.corpus.models import Corpus
from parlascope.corpus.readers.speech_table import FIELDS
from parlascope.forms import FilesField, FilesInput
from parlascope.names import MAX_NAME_LENGTH
from parlascope.tables.reading import ENCODINGS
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

    def __init__(self, user: User, corpus: Corpus | None, *args: Any) -> None:
        super().__init__(*args)
        if corpus:
            del self.fields["name"], self.fields["language"]
        if not user.is_admin:  # it would let anybody read the server's files
            del self.fields["server_path"]

    def clean(self) -> None:
        if not any(self.cleaned_data.get(name) for name in ("uploads", "folder", "server_path")):
            self.add_error("uploads", "Choose at least one file.")

    def server_paths(self) -> list[Path]:
        typed = self.cleaned_data.get("server_path")
        return [Path(typed).expanduser()] if typed else []


class ColumnsForm(forms.Form):
    """Which of a table's columns is which. Only what the user changes is passed on, since other tables may differ."""

    LABELS = {"id": "Speech id", "name": "Speaker", "is_chair": "From the chair (yes or no)", "role": "Speaker's role"}

    def __init__(self, preview: dict[str, Any], *args: Any) -> None:
        super().__init__(*args)
        self._preview = preview
        for name in FIELDS:
            self.fields[name] = forms.ChoiceField(
                label=self.LABELS.get(name),
                choices=[("", "–"), *((title, title) for title in preview["titles"])],
                initial=preview["columns"].get(name, ""),
                required=name == "text",
            )
        if not preview["has_header"]:
            self.fields["has_header"] = forms.BooleanField(
                required=False, initial=True, label="The first row is a header"
            )

    def columns(self) -> dict[str, str]:
        chosen = {name: self.cleaned_data[name] for name in FIELDS if name in self.changed_data}
        if self.cleaned_data.get("has_header"):
            return {name: number and self._preview["rows"][0][int(number) - 1] for name, number in chosen.items()}
        return chosen


class EncodingForm(forms.Form):
    encoding = forms.ChoiceField(choices=[(name, name) for name in ENCODINGS if name != "ascii"])


class _LinesInput(forms.Textarea):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))


class TermsField(forms.CharField):
    """Words or phrases, one on each line, since a phrase may contain commas. An address may also repeat the field."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=3000, widget=_LinesInput({"rows": 3}), **options)

    def clean(self, value: Any) -> list[str]:
        return [term for line in super().clean(value).splitlines() if (term := line.strip())]


class _PartiesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def to_python(self, value: Any) -> list[str]:
        return [party for party in value or [] if party]  # an address may have an empty "party="


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Word or phrase", max_length=300, help_text="In any script and letter case. * stands for any letters."
    )
    by = forms.ChoiceField(
        label="Match", required=False, choices={"word": "As written", "lemma": "Any form of the lemma"}
    )
    party = _PartiesField(required=False, label="Only these parties")
    speaker = forms.CharField(required=False, max_length=300)
    gender = forms.ChoiceField(required=False)
    start = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    end = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))
    without_chair = forms.BooleanField(required=False, label="Leave out the chair")
    page = forms.IntegerField(required=False, min_value=1, max_value=10**8, widget=forms.HiddenInput)

    def __init__(self, corpus: Corpus, query: QueryDict) -> None:
        """A link may give filters without a word. Those are shown, and nothing is searched yet."""
        is_asked = query.get("q") or not self.base_fields["q"].required
        super().__init__(query if is_asked else None, initial=query.dict() | {"party": query.getlist("party")})
        self._query = query
        self._corpus = corpus
        for name, unset in [("party", []), ("gender", [("", "Any")])]:
            field: Any = self.fields[name]
            field.choices = unset + sorted((row[name], row[name]) for row in corpus.current.summary[f"by_{name}"])

    def clean(self) -> None:
        for name, field in self.fields.items():
            if len(self._query.getlist(name)) > 1 and not isinstance(field, TermsField | forms.MultipleChoiceField):
                self.add_error(None, f"The address gives “{name}” more than once, but it takes one value.")

    @property
    def by_lemma(self) -> bool:
        return self.cleaned_data["by"] == "lemma"

    def filters(self) -> Filters:
        return self._corpus.filters(self.cleaned_data)


class FrequencyForm(SearchForm):
    q = TermsField(label="Words or phrases", help_text="One on each line. * stands for any letters.")
