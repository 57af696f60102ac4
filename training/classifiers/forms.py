"""The forms that make and try models."""

import re
from typing import Any, Self, cast

from django import forms
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict

from annotation.exports.datasets import freeze
from annotation.labels.blindness import require_final
from annotation.models import Dataset, Study
from parlascope.accounts.access import SignedInRequest
from parlascope.accounts.models import User
from parlascope.corpus.models import Corpus
from parlascope.names import MAX_NAME_LENGTH
from parlascope.text.languages import LANGUAGES
from parlascope.ui.forms import SeedField, submitted
from training.backends.encoder.recipes import PRESETS, suggested_base, title_of
from training.classifiers.bases import MAX_EPOCHS
from training.classifiers.languages import study_languages
from training.experiments import services
from training.methods.task import SCORE
from training.methods.training_data import task_names

MOST_TYPED_SENTENCES = 200
OTHER = "other"
TASK_TITLES = {
    "three": "Three classes: negative, neutral, positive",
    "two": "Two classes: negative against the rest",
    "six": "Six classes",
    "polarity": "Polarity: leaning negative or positive",
    "subjectivity": "Subjectivity: sentiment or none",
    "labels": "The scheme's labels",
    "groups": "The scheme's groups",
}


class SourceForm(forms.Form):
    """Chooses a dataset, or a study to freeze. The tasks and the suggested model follow the chosen one."""

    source = forms.ChoiceField(label="Labels to learn from")
    language = forms.ChoiceField(
        required=False,
        choices=[("", "As its corpus or parliament says"), *LANGUAGES.items()],
        label="Language of imported sentences",
        help_text="A model's scores count as validated only in a language that it was tested in.",
    )
    advanced = ["language"]

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        studies = Study.objects.visible_to(user)
        frozen = Dataset.objects.filter(study__in=studies).select_related("study").order_by("study__name", "-version")
        self._sources: dict[str, Study | Dataset] = {f"study-{study.pk}": study for study in studies}
        self._sources |= {f"dataset-{dataset.pk}": dataset for dataset in frozen}
        titles = {
            key: f"{each}{', frozen as it stands now' * isinstance(each, Study)}" for key, each in self._sources.items()
        }
        self.set_choices("source", titles)
        shown = self._sources.get(self["source"].value()) or next(iter(self._sources.values()), None)
        self.study = shown.study if isinstance(shown, Dataset) else shown
        self.dropped: list[str] = []

    @classmethod
    def of(cls, request: SignedInRequest) -> Self:
        form = cls(request.user, *submitted(request), initial={"source": request.GET.get("source")})
        if "HX-Request" in request.headers:
            form.keep_typed(request.GET)
        return form

    def set_choices(self, name: str, titles: dict[str, str]) -> None:
        field: Any = self.fields[name]
        field.choices = titles

    def task_titles(self) -> dict[str, str]:
        if not self.study:
            return {}
        titles = TASK_TITLES | {SCORE: f"The score, {self.score_range()}"}
        return {name: titles.get(name, name) for name in task_names(self.study.scheme)}

    def score_range(self) -> str:
        names = self.study.scheme.names if self.study else [""]
        return f"from 0 ({names[0]}) to {len(names) - 1} ({names[-1]})"

    def keep_typed(self, typed: QueryDict) -> None:
        """Show the values that the fields had before other labels were chosen, and say which no longer fit."""
        for field in self.following_fields():
            value = field.field.widget.value_from_datadict(typed, MultiValueDict(), field.name)
            if isinstance(field.field, forms.ChoiceField):
                chosen = typed.getlist(field.name)
                if unfit := [each for each in chosen if not self.fits(field, each)]:
                    self.dropped += map(title_of, unfit)
                    if isinstance(value, list):
                        value = [each for each in chosen if each not in unfit] or field.initial
                    else:
                        value = field.initial
            field.initial = value

    def fits(self, field: forms.BoundField, choice: str) -> bool:
        return cast(forms.ChoiceField, field.field).valid_value(choice)

    def dataset(self) -> Dataset:
        source = self._sources[self.cleaned_data["source"]]
        if isinstance(source, Dataset):
            return source
        require_final(source, self.user)  # a dataset counts the open disagreements
        return freeze(source)

    def following_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in ("name", "source", *self.advanced)]

    def advanced_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.advanced]

    def has_advanced_input(self) -> bool:
        return self.is_bound and any(
            field.errors or field.name in self.changed_data for field in self.advanced_fields()
        )


class EvaluationForm(SourceForm):
    source = forms.ChoiceField(label="Labels to test on")


class _TrainingOptions(SourceForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    other = forms.CharField(required=False, label="Other encoder", help_text="Its name on huggingface.co.")
    epochs = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_EPOCHS,
        help_text="Leave it empty for the default. Of an encoder's epochs, the best on dev is kept.",
    )
    vector_corpora = forms.ModelMultipleChoiceField(
        Corpus.objects.all(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="For fastText, learn word vectors from",
    )
    vectors = forms.FileField(required=False, label="Start fastText from a .vec or .vec.gz file")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        if user.is_admin:
            self.fields["other"].help_text = "Its name on huggingface.co, or a folder on the server."
        if not Corpus.objects.exists():
            self.advanced = [name for name in self.advanced if name != "vector_corpora"]
            self.fields["vector_corpora"].widget = forms.MultipleHiddenInput()
        self.languages = study_languages(self.study) if self.study else []
        self.suggested = suggested_base(self.languages)
        self.base_titles = {
            base: f"{preset.title}: {preset.description}{' (suggested for these sentences)' * (base == self.suggested)}"
            for base, preset in PRESETS.items()
        }

    def fits(self, field: forms.BoundField, choice: str) -> bool:
        """An encoder that was suggested for another study's language must not stay chosen unnoticed."""
        made_for = PRESETS[choice].languages if choice in PRESETS else ()
        is_foreign = made_for and self.languages and not set(made_for) & set(self.languages)
        return super().fits(field, choice) and not is_foreign


class TrainingForm(_TrainingOptions):
    task = forms.ChoiceField(label="What to predict")
    base = forms.ChoiceField(
        label="Kind of model", widget=forms.RadioSelect, help_text="All but fastText are downloaded the first time."
    )
    seed = SeedField("The same seed gives the same model on the same machine.")
    field_order = ["task", "base", "other"]
    advanced = ["vector_corpora", "vectors", "epochs", "seed", "language"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("task", self.task_titles())
        self.set_choices("base", self.base_titles | {OTHER: "Another Hugging Face encoder, named below"})
        self.fields["base"].initial = self.suggested

    def clean(self) -> None:
        typed = self.cleaned_data
        if typed.get("base") == OTHER and not typed.get("other"):
            self.add_error("other", "Name the encoder.")
        elif typed.get("other") and typed.get("base") != OTHER:
            self.add_error("other", "Choose “Another Hugging Face encoder” above, or empty this field.")
        elif typed.get("other"):
            typed["base"] = typed["other"]


class ExperimentForm(_TrainingOptions):
    language = None  # type: ignore[assignment]
    bases = forms.MultipleChoiceField(label="Models to compare", required=False, widget=forms.CheckboxSelectMultiple)
    tasks = forms.MultipleChoiceField(
        label="Tasks",
        widget=forms.CheckboxSelectMultiple,
        help_text="With both three and two classes, a table shows whether training on two is worth it.",
    )
    seeds = forms.IntegerField(
        initial=services.DEFAULT_SEEDS,
        min_value=1,
        max_value=100,
        help_text="Each model is trained this often on each task. With fewer than four, no p can fall below 0.05.",
    )
    by_parliament = forms.BooleanField(
        required=False, label="Also train on each parliament alone, and test on the others"
    )
    resplits = forms.IntegerField(
        initial=0, min_value=0, max_value=100, label="Other splits", help_text="Each model is trained once on each."
    )
    field_order = ["bases", "other", "tasks", "seeds", "by_parliament", "resplits"]
    advanced = ["vector_corpora", "vectors", "epochs"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("tasks", self.task_titles())
        self.set_choices("bases", self.base_titles)
        self.fields["bases"].initial = [self.suggested, "fasttext"]
        self.fields["tasks"].initial = list(self.task_titles())[:1]
        self.fields["epochs"].help_text += " Beside an encoder, fastText keeps its default."
        self.fields["other"].label = "Other encoders"
        self.fields["other"].help_text += " Put commas between several."

    def clean(self) -> None:
        typed = self.cleaned_data
        typed["bases"] = [*typed.get("bases", []), *filter(str.strip, typed.get("other", "").split(","))]
        if not typed["bases"]:
            self.add_error("bases", "Choose at least one model.")


class RegistrationForm(SourceForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    source = forms.ChoiceField(label="Labels to calibrate and test it on")
    base = forms.CharField(label="The model", help_text="Its name on huggingface.co. An admin can also give a folder.")
    task = forms.ChoiceField(label="What to predict")
    meanings = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        label="What its labels mean",
        help_text="One on each line, such as LABEL_0=Negative. A label with the name of a class needs none.",
    )
    is_score = forms.BooleanField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.set_choices("task", {name: title for name, title in self.task_titles().items() if name != SCORE})
        self.fields["is_score"].label = f"It gives one number, {self.score_range()}"

    def clean_meanings(self) -> list[str]:
        return self.cleaned_data["meanings"].splitlines()


class TryForm(forms.Form):
    sentences = forms.CharField(widget=forms.Textarea({"rows": 3}), max_length=100_000, help_text="One on each line.")

    def clean_sentences(self) -> list[str]:
        lines = [line.strip() for line in re.split(r"[\r\n]", self.cleaned_data["sentences"]) if line.strip()]
        if len(lines) > MOST_TYPED_SENTENCES:
            raise forms.ValidationError(f"Try at most {MOST_TYPED_SENTENCES} sentences at a time.")
        return lines


class FileForm(forms.Form):
    file = forms.FileField(help_text="A table, or a text file with a sentence on each line.", allow_empty_file=True)
    text_column = forms.CharField(required=False, help_text="Only if it is not called sentence or text.")
