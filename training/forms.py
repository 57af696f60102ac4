from typing import Any

from django import forms

from annotation.datasets import freeze
from annotation.models import Dataset, Study
from parlascope.accounts.models import User
from parlascope.forms import SeedField
from parlascope.names import MAX_NAME_LENGTH
from training.methods.task import FASTTEXT
from training.predicting import lines_of
from training.services import MAX_EPOCHS

MOST_TYPED_SENTENCES = 200
BASES = {
    FASTTEXT: "fastText: seconds to train, the baseline",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "Multilingual MiniLM: minutes on a laptop, and good",
    "FacebookAI/xlm-roberta-base": "XLM-R base: multilingual, best with a GPU",
    "classla/bcms-bertic": "BERTić: Bosnian, Croatian, Montenegrin and Serbian",
    "other": "Another Hugging Face encoder, named below",
}


class TrainingForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    source = forms.ChoiceField(label="Labels to learn from")
    base = forms.ChoiceField(label="Kind of model", choices=BASES, widget=forms.RadioSelect, initial=FASTTEXT)
    other = forms.CharField(required=False, label="Other encoder", help_text="Such as EMBEDDIA/crosloengual-bert.")
    epochs = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_EPOCHS,
        help_text="Leave it empty for the default. Of an encoder's epochs, the best on dev is kept.",
    )
    seed = SeedField("The same seed gives the same model on the same machine.")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        studies = Study.objects.visible_to(user)
        frozen = Dataset.objects.filter(study__in=studies).select_related("study").order_by("study__name", "-version")
        self._sources: dict[str, Study | Dataset] = {f"study-{study.pk}": study for study in studies}
        self._sources |= {f"dataset-{dataset.pk}": dataset for dataset in frozen}
        self.fields["source"].choices = [  # type: ignore[attr-defined]
            (key, f"{source}, frozen as it stands now" if isinstance(source, Study) else str(source))
            for key, source in self._sources.items()
        ]

    def clean(self) -> None:
        typed = self.cleaned_data
        if typed.get("base") == "other" and not typed.get("other"):
            self.add_error("other", "Name the encoder.")
        elif typed.get("other") and typed.get("base") != "other":
            self.add_error("other", "Choose “Another Hugging Face encoder” above, or empty this field.")

    def dataset(self) -> Dataset:
        source = self._sources[self.cleaned_data["source"]]
        return freeze(source) if isinstance(source, Study) else source


class TryForm(forms.Form):
    sentences = forms.CharField(widget=forms.Textarea({"rows": 3}), max_length=100_000, help_text="One on each line.")

    def clean_sentences(self) -> list[str]:
        lines = lines_of(self.cleaned_data["sentences"])
        if len(lines) > MOST_TYPED_SENTENCES:
            raise forms.ValidationError(f"Try at most {MOST_TYPED_SENTENCES} sentences at a time.")
        return lines
