from django import forms

from biasapp.methods.periods import PRESETS
from biasapp.services import DEFAULT_SEEDS, MOST_SEEDS
from parlascope.corpus.models import Corpus
from parlascope.names import MAX_NAME_LENGTH

SPECIFICATIONS = {
    "antisemitism": "Antisemitism: the DeuPARL paper's seven views, in German",
    "anticommunism": "Anti-communism: the DeuPARL paper's three views, in German",
    "file": "My own term lists, in the file below",
}


class AnalysisForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    corpus = forms.ModelChoiceField(Corpus.objects.all(), empty_label=None)
    specification = forms.ChoiceField(choices=SPECIFICATIONS, widget=forms.RadioSelect, initial="antisemitism")
    file = forms.FileField(
        required=False,
        label="Term lists",
        help_text="A table with the columns term, list (T1, T2, A1 or A2) and view, or a JSON specification.",
    )
    periods = forms.ChoiceField(choices=PRESETS, widget=forms.RadioSelect, initial="decade")
    seeds = forms.IntegerField(
        initial=DEFAULT_SEEDS,
        min_value=1,
        max_value=MOST_SEEDS,
        help_text="Word vectors vary by chance, so each period is trained this many times.",
    )
    with_chair = forms.BooleanField(
        required=False, initial=True, label="Count speech from the chair, as the paper does"
    )

    def clean(self) -> None:
        if (self.cleaned_data.get("specification") == "file") != bool(self.cleaned_data.get("file")):
            self.add_error("file", "Either choose “My own term lists” and a file, or neither.")
