from typing import Any

from django import forms

from annotation.models import Study


class LaterRoundForm(forms.Form):
    size = forms.IntegerField(initial=300, min_value=1, label="Sentences to add")
    overlap = forms.IntegerField(min_value=1, label="Labels for each sentence")

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        self.initial = {"coders": study.default_team(), "overlap": 2}
        self.fields["coders"] = forms.ModelMultipleChoiceField(study.coders.all(), widget=forms.CheckboxSelectMultiple)
