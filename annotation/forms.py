from typing import Any

from django import forms

from annotation.labels.agreement import LabelMatrix, Selection
from annotation.methods.sampling import LEXICON, PASSAGES, RANDOM
from annotation.methods.schemes import LABEL_KEYS, MAX_LABEL_LENGTH, Label, Scheme, scheme_of_labels
from annotation.models import Coder, Lexicon, Round, Study
from annotation.sampling.later_rounds import MAX_ROUND_SIZE
from annotation.sampling.samples import Plan
from annotation.studies import services
from annotation.studies.assignments import MAX_PASSAGE_LENGTH
from parlascope.accounts.models import Role, User
from parlascope.corpus.models import Corpus
from parlascope.errors import listing
from parlascope.names import MAX_NAME_LENGTH
from parlascope.ui.forms import FilesField, SeedField

DESIGNS = {
    LEXICON: "By seed lexicon, as in ParlaSent: a third each with negative seed words, positive ones and neither",
    RANDOM: "At random, at any length",
    PASSAGES: "Passages of consecutive sentences",
}


class NamedForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)


class LexiconFilesForm(NamedForm):
    lexicon_files = FilesField(
        required=False, help_text="Words with a polarity, as in CroSentiLex, SentiWS, VADER, AFINN or any table."
    )
    positive_files = FilesField(required=False, label="Plain lists of positive words")
    negative_files = FilesField(required=False, label="Plain lists of negative words")
    lexicons = forms.ModelMultipleChoiceField(
        Lexicon.objects.defer("words"), required=False, widget=forms.CheckboxSelectMultiple, label="Saved lexicons"
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not Lexicon.objects.exists():
            del self.fields["lexicons"]


class SampleForm(LexiconFilesForm):
    corpora = forms.ModelMultipleChoiceField(Corpus.objects.all(), widget=forms.CheckboxSelectMultiple)
    design = forms.ChoiceField(choices=DESIGNS, widget=forms.RadioSelect, initial=LEXICON, label="How to draw")
    size = forms.IntegerField(initial=Plan.size, min_value=1, label="Sentences to draw")
    seed = SeedField("The same seed draws the same sentences again.")
    passage_length = forms.IntegerField(
        initial=Plan.passage_length, min_value=1, max_value=MAX_PASSAGE_LENGTH, label="Sentences in a passage"
    )
    scheme = forms.ChoiceField(choices=lambda: [(name, name) for name in services.schemes()])
    annotators = forms.IntegerField(initial=Plan.annotators, min_value=1)
    overlap = forms.IntegerField(initial=Plan.overlap, min_value=1, label="Labels for each sentence of the first round")
    overlap_percent = forms.IntegerField(
        initial=Plan.overlap_percent,
        min_value=0,
        max_value=100,
        label="Share of the first round, in percent",
        help_text="The rest is a second round, with one label a sentence.",
    )


class ImportForm(NamedForm):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A table with a label column for each annotator, or a Label Studio or doccano export.",
    )
    scheme = forms.ChoiceField(
        required=False,
        choices=lambda: [
            ("", "Six or three levels, as the labels show"),
            *((name, name) for name in services.schemes()),
        ],
    )
    sheet = forms.CharField(required=False, help_text="Only for a workbook with several sheets of sentences.")
    text_column = forms.CharField(required=False, help_text="Only if it is not called “text” or “sentence”.")
    label_columns = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Only if they are not found: a header, or a number from 1, on each line.",
    )

    def clean_label_columns(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["label_columns"].splitlines() if line.strip()]


class CoderChoice(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, coder: Any) -> str:
        return f"{coder} ({coder.user or ('has imported labels' if coder.imported_column else 'seat is empty')})"


class RoundForm(forms.Form):
    overlap = forms.IntegerField(min_value=1, label="Labels for each sentence")

    def __init__(self, round_: Round, data: Any, files: Any) -> None:
        at_work = round_.study.coders.filter(assignments__item__round=round_, assignments__is_withdrawn=False)
        coders = sorted(at_work.distinct().values_list("pk", flat=True))
        super().__init__(data, files, initial={"overlap": round_.overlap, "coders": coders})
        self.fields["coders"] = CoderChoice(round_.study.coders.all(), label="Shared among")


class LaterRoundForm(forms.Form):
    """The size of a round that is added to a study, and who labels it. `coders` is cleaned to a list."""

    size = forms.IntegerField(initial=300, min_value=1, max_value=MAX_ROUND_SIZE, label="Sentences to add")
    coders = CoderChoice(Coder.objects.none(), label="Shared among")
    overlap = forms.IntegerField(min_value=1, label="Labels for each sentence")

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study = study
        coders: Any = self.fields["coders"]
        coders.queryset, coders.initial = study.coders.select_related("user"), study.usual_team()
        if not coders.initial:
            coders.help_text = (
                "These seats hold imported labels, so choose them only if the same people go on. "
                "For anybody else, first press “Add an annotator” on the study's overview."
            )
        self.fields["overlap"].initial = min(services.USUAL_OVERLAP, len(coders.initial) or 1)

    def clean_coders(self) -> list[Coder]:
        return list(self.cleaned_data["coders"])


class AddRoundForm(LaterRoundForm):
    purpose = forms.ChoiceField(
        label="What is it for?",
        widget=forms.RadioSelect,
        initial=Round.Purpose.VALIDATION,
        choices={
            Round.Purpose.VALIDATION: "Validation: a random sample of all sentences of a corpus, which corrects a "
            "model's estimates and is never trained on",
            Round.Purpose.FURTHER: "More to train on, drawn as the study's first sentences were",
        },
    )
    corpus = forms.ModelChoiceField(Corpus.objects.all(), empty_label=None, label="Corpus to validate on")
    seed = SeedField("For a validation round. The same seed draws the same sentences again.")
    field_order = ["purpose", "corpus", "size", "coders", "overlap", "seed"]

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(study, *args, **kwargs)
        self.fields["seed"].initial += study.rounds.filter(purpose=Round.Purpose.VALIDATION).count()
        if sample := study.first_sample():
            own = sample.corpus_versions.values_list("corpus", flat=True).first()
            self.initial["corpus"] = self.initial.get("corpus") or own
        else:
            purpose: Any = self.fields["purpose"]
            purpose.choices = purpose.choices[:1]


class MoveForm(forms.Form):
    newcomer = forms.BooleanField(required=False, label="A new annotator, whom I will invite")

    def __init__(self, absent: Coder, *args: Any) -> None:
        super().__init__(*args)
        self.fields["takers"] = CoderChoice(
            absent.study.coders.exclude(pk=absent.pk), required=False, label="Move it to"
        )
        self.order_fields(["takers"])

    def clean(self) -> None:
        if not (self.cleaned_data.get("takers") or self.cleaned_data.get("newcomer")):
            self.add_error(None, "Choose who takes the work.")


class PolarityField(forms.FloatField):
    def __init__(self, attrs: dict[str, str] | None = None, **kwargs: Any) -> None:
        super().__init__(required=False, min_value=-1, max_value=1, widget=forms.NumberInput(attrs), **kwargs)


class SettingsForm(forms.Form):
    guidelines = forms.CharField(
        widget=forms.Textarea({"rows": 18}), help_text="In Markdown. Annotators open them with G."
    )
    reconciles_soft = forms.BooleanField(
        required=False,
        label="Reconcile soft disagreements too",
        help_text="Labels in the same main class, such as Negative and M_Negative, differ softly.",
    )
    leads = forms.ModelMultipleChoiceField(
        User.objects.exclude(role=Role.ANNOTATOR).order_by("username"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Admins can lead every study without being listed.",
    )

    def __init__(self, study: Study, data: Any, files: Any) -> None:
        initial = {"guidelines": study.guidelines, "reconciles_soft": study.reconciles_soft}
        super().__init__(data, files, initial=initial | {"leads": sorted(study.leads.values_list("pk", flat=True))})
        self.scheme = study.scheme
        if not self.scheme.is_built_in:
            for label, polarity in self.scheme.label_polarities:
                self.fields[f"polarity{label.key}"] = last = PolarityField(label=f"Polarity of “{label.name}”")
                self.initial[f"polarity{label.key}"] = polarity
            last.help_text = (
                "Only if the labels measure sentiment: give each a number from -1 (negative) to +1 (positive). "
                "Without it, a corpus that you score gets class shares and no sentiment. "
                "A change also goes to the saved scheme, for new studies."
            )

    def settings(self) -> dict[str, Any]:
        typed = self.cleaned_data
        settings = {name: typed[name] for name in ("guidelines", "reconciles_soft", "leads")}
        if not self.scheme.is_built_in:
            settings["polarity"] = {label.name: typed[f"polarity{label.key}"] for label in self.scheme.labels}
        return settings


class KnownAnswersForm(forms.Form):
    kind = forms.ChoiceField(
        label="Use them as",
        widget=forms.RadioSelect,
        initial=Round.Kind.PRACTICE,
        choices={
            Round.Kind.PRACTICE: "A practice round: it comes first, and shows the solution after each label",
            Round.Kind.CHECK: "Check items: mixed into the queue unannounced",
        },
    )
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A table with the columns text and label, and if you like explanation, before and after.",
    )


class SchemeForm(NamedForm):
    has_sarcasm = forms.BooleanField(required=False, initial=True, label="Ask for the sarcasm flag too")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for key in LABEL_KEYS:
            for part, length in (("label", MAX_LABEL_LENGTH), ("meaning", 200), ("group", MAX_LABEL_LENGTH)):
                widget = forms.TextInput({"aria-label": f"{part.title()} for key {key}", "placeholder": part.title()})
                self.fields[f"{part}{key}"] = forms.CharField(required=False, max_length=length, widget=widget)
            self.fields[f"polarity{key}"] = PolarityField(
                {"aria-label": f"Polarity for key {key}", "placeholder": "Polarity"}
            )

    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (key, [self[f"{part}{key}"] for part in ("label", "meaning", "group", "polarity")]) for key in LABEL_KEYS
        ]

    def scheme(self) -> Scheme:
        typed = self.cleaned_data
        keys = [key for key in LABEL_KEYS if typed[f"label{key}"]]
        labels = [Label(typed[f"label{key}"], key, typed[f"meaning{key}"]) for key in keys]
        scheme = scheme_of_labels(typed["name"], labels, [typed[f"group{key}"] for key in keys], typed["has_sarcasm"])
        return scheme.with_polarity([typed[f"polarity{key}"] for key in keys])


class SelectionForm(forms.Form):
    """A cell of the agreement page, as a page's query string or an API request names it."""

    round = forms.CharField(required=False, empty_value=None, strip=False)
    parliament = forms.CharField(required=False, empty_value=None, strip=False)
    stratum = forms.CharField(required=False, empty_value=None, strip=False)
    stretch = forms.IntegerField(required=False, min_value=1, max_value=1000)
    shared = forms.BooleanField(required=False)
    differing = forms.BooleanField(required=False)

    def __init__(self, matrix: LabelMatrix, query: Any) -> None:
        super().__init__(query)
        self.level = matrix.level_or_main(query.get("level"))
        self.fields["level"] = forms.ChoiceField(
            choices=[(name, name) for name in matrix.levels],
            required=False,
            error_messages={"invalid_choice": f"The levels are: {listing(matrix.levels)}."},
        )
        numbers = [(coder.number, coder.number) for coder in matrix.coders]
        classes = [(name, name) for name in matrix.classes(self.level)]
        for side in ("first", "second"):
            self.fields[side] = forms.TypedChoiceField(choices=numbers, coerce=int, required=False, empty_value=None)
            self.fields[f"{side}_chose"] = forms.TypedChoiceField(choices=classes, required=False, empty_value=None)

    def clean_level(self) -> str:
        return self.level

    def clean(self) -> None:
        for side in ("first", "second"):
            if self.cleaned_data.get(f"{side}_chose") and not self.cleaned_data.get(side):
                self.add_error(side, "Name the annotator who chose that class.")

    def selection(self) -> Selection:
        return Selection(**self.cleaned_data)
