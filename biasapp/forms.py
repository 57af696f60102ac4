from typing import Any

from django import forms

from biasapp.analyses.services import own_periods, usable_scorings
from biasapp.methods.design import FEWEST_SHUFFLES, METHODS, MOST_SEEDS, MOST_SHUFFLES, Design
from biasapp.periods.lists import typed_periods
from biasapp.periods.period import DIVISIONS, Period, Unit
from biasapp.specifications.files import parse_terms, typed_term
from biasapp.specifications.saved import all_specifications
from biasapp.specifications.specification import ATTRIBUTES, MOST_LETTERS, MOST_VIEWS, TARGETS, Specification, checked
from parlascope.corpus.models import Corpus, CorpusVersion
from parlascope.errors import UserError
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import LANGUAGES


class _SpecificationChoice(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._specifications = {each.name: each for each in all_specifications()}
        choices = {
            name: f"{name} ({LANGUAGES.get(each.language or '', 'any language')}): {' and '.join(each.labels.values())}"
            for name, each in self._specifications.items()
        }
        self.fields["specification"] = forms.ChoiceField(choices=choices)
        self.order_fields(self.field_order)

    def clean_specification(self) -> Specification:
        return self._specifications[self.cleaned_data["specification"]]


class SubjectForm(_SpecificationChoice):
    """The first step: what is studied."""

    corpus = forms.ModelChoiceField(Corpus.objects.all(), empty_label=None)
    periods = forms.ChoiceField(
        label="Compare", choices=DIVISIONS | {"own": "My own periods"}, widget=forms.RadioSelect, initial="decade"
    )
    own_periods = forms.CharField(
        required=False,
        label="My periods",
        strip=False,  # a line may end in empty cells between tabs
        widget=forms.Textarea({"rows": 4, "placeholder": "Before, 1996, 2001-09-10\nAfter, 2001-09-11, 2010"}),
        help_text="A line for each: its name, first day and last day. A bare year counts whole. A party may follow.",
    )
    periods_file = forms.FileField(
        required=False,
        label="Or a table of them",
        help_text="With the columns name, from and until, and if you like party and parliament.",
    )
    with_chair = forms.BooleanField(
        required=False, initial=True, label="Count speech from the chair, as the paper does"
    )
    with_chair_in_parties = forms.BooleanField(
        required=False,
        label="Count it even for parties",
        help_text="The chair's formulas then count as the speech of the chair's party.",
    )
    field_order = ["corpus", "specification"]

    def chair_choice(self) -> bool | None:
        """None is the default, which depends on what is compared."""
        if not self.cleaned_data["with_chair"]:
            return False
        return True if self.cleaned_data["with_chair_in_parties"] else None

    def division(self) -> str | list[Period]:
        choice, typed, file = (self.cleaned_data[name] for name in ("periods", "own_periods", "periods_file"))
        if choice != "own":
            return choice
        if bool(typed.strip()) == bool(file):
            raise UserError("Either type your own periods or choose a table of them.")
        return own_periods(typed, file)

    def draft(self) -> dict[str, Any]:
        """What was typed, valid or not. No page can choose a file again, so its periods become typed ones."""
        typed = {name: self[name].data for name in self.fields if name not in ("specification", "periods_file")}
        if (file := self["periods_file"].data) and typed["periods"] == "own":
            typed["own_periods"] = typed_periods(own_periods("", file))
        return typed

    @staticmethod
    def draft_of(version: CorpusVersion, design: Design) -> dict[str, Any]:
        own = typed_periods(design.periods) if design.division == "own" else ""
        return {
            "corpus": version.corpus_id,
            "periods": design.division,
            "own_periods": own,
            "with_chair": design.with_chair,
            "with_chair_in_parties": design.with_chair and any(period.party for period in design.periods),
        }


class RunForm(forms.Form):
    """The second step: how thoroughly."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH, label="Name of the analysis")
    method = forms.ChoiceField(label="Word vectors", choices=METHODS, widget=forms.RadioSelect)
    seeds = forms.IntegerField(
        min_value=1,
        max_value=MOST_SEEDS,
        help_text="word2vec varies by chance, so each {unit.one} is trained this many times.",
    )
    shuffles = forms.IntegerField(
        min_value=0,
        max_value=MOST_SHUFFLES,
        help_text=f"To test whether the {{unit.many}} really differ, give {FEWEST_SHUFFLES} or more. "
        "The speeches are then dealt to the {unit.many} at random that many times. "
        f"{FEWEST_SHUFFLES} take about as long as three seeds.",
    )
    common_terms = forms.BooleanField(
        required=False,
        label="Use only the terms that every {unit.one} has",
        help_text="Then a trend cannot be a mere change of word list, but fewer views may get a score.",
    )
    scoring = forms.ChoiceField(
        required=False,
        label="Sentiment scores",
        help_text="They add a fourth measure: the tone of the targets' sentences.",
    )

    def __init__(self, version: CorpusVersion, design: Design, data: Any, initial: dict[str, Any]) -> None:
        titles = {each.name: f"{each} ({each.current_coverage})" for each in usable_scorings(version)}
        initial = vars(design) | initial
        # A browser would otherwise choose the first scores in the list.
        super().__init__(
            data, initial=initial | {"scoring": initial["scoring"] if initial["scoring"] in titles else ""}
        )
        self.fields["scoring"].choices = titles | {"": "None"}  # type: ignore[attr-defined]
        if not titles:
            del self.fields["scoring"]
        self._name_unit(design.unit)

    def _name_unit(self, unit: Unit) -> None:
        for field in self.fields.values():
            field.label = field.label and field.label.format(unit=unit)
            field.help_text = field.help_text.format(unit=unit)

    def draft(self) -> dict[str, Any]:
        """What was typed, valid or not."""
        return {field.name: field.data for field in self}

    def options(self) -> dict[str, Any]:
        options = self.cleaned_data | {"scoring": self.cleaned_data.get("scoring") or None}
        return {name: value for name, value in options.items() if name != "name"}


class RepeatForm(forms.Form):
    manifest = forms.FileField(help_text="The manifest.json of an analysis's report.")
    name = forms.CharField(max_length=MAX_NAME_LENGTH, label="Name of the new analysis")


class VectorsForm(_SpecificationChoice):
    vectors = forms.FileField(help_text="word2vec's text or binary format, or a fastText .vec file. It may be gzipped.")
    year = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=9999,
        help_text="Use the terms in force in this year. By default today's, or those of the vectors' analysis.",
    )
    field_order = ["vectors", "specification"]


class SpecificationUploadForm(forms.Form):
    file = forms.FileField(help_text="JSON, or a table with the columns term, list (T1, T2, A1 or A2) and view.")
    name = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="By default, the file's own.")


class TermsField(forms.CharField):
    def __init__(self, label: str, **options: Any) -> None:
        super().__init__(label=label, widget=forms.Textarea({"rows": 6, "spellcheck": "false"}), **options)

    def clean(self, value: Any) -> list[Any]:
        try:
            return parse_terms(super().clean(value))
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


class ViewForm(forms.Form):
    """A view that is left empty is dropped."""

    name = forms.CharField(required=False, max_length=MOST_LETTERS, label="View")
    A1 = TermsField("A1: favourable attributes", required=False)
    A2 = TermsField("A2: unfavourable attributes", required=False)

    def clean(self) -> None:
        if any(self.cleaned_data.values()):
            for name in [name for name, value in self.cleaned_data.items() if not value]:
                self.add_error(name, "A view needs a name and both lists. To remove it, empty all three.")


class SpecificationForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    language = forms.ChoiceField(required=False, choices={"": "That of the corpus"} | LANGUAGES)
    T1_label = forms.CharField(required=False, max_length=MOST_LETTERS, label="The first group")
    T1 = TermsField("T1: its words")
    T2_label = forms.CharField(
        required=False, max_length=MOST_LETTERS, label="The second group, against which bias is suspected"
    )
    T2 = TermsField("T2: its words")
    source = forms.CharField(required=False, max_length=1000, help_text="Whom to credit for these lists, if anybody.")

    def __init__(self, data: Any, specification: Specification | None, name: str) -> None:
        initial: dict[str, Any] = {"name": name}
        views = []
        if specification:
            initial = specification.document | initial | {side: _typed(specification, side) for side in TARGETS}
            views = [
                {"name": view} | {side: _typed(specification, view=view, name=side) for side in ATTRIBUTES}
                for view in specification.views
            ]
        super().__init__(data, initial=initial)
        formset = forms.formset_factory(ViewForm, extra=int(not views), max_num=MOST_VIEWS, absolute_max=3 * MOST_VIEWS)
        self.views = formset(data, initial=None if self.is_bound else views, prefix="views")

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.views.is_valid()])

    def specification(self) -> Specification:
        views: dict[str, Any] = {}
        for view in (form.cleaned_data for form in self.views if form.cleaned_data.get("name")):
            if views.setdefault(view["name"], view) is not view:
                raise UserError(f"Two views are named “{view['name']}”.")
        if not views:
            raise UserError("A specification needs at least one view, with its two lists of attributes.")
        return checked(self.cleaned_data | {"views": views}, self.cleaned_data["name"])


def _typed(specification: Specification, name: str, view: str | None = None) -> str:
    return ", ".join(map(typed_term, specification.entries(name, view)))
