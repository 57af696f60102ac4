"""The forms that choose sentences of a corpus: to score them, or to ask about their scores."""

from typing import Any

from django import forms
from django.http import QueryDict

from parlascope.corpus.forms import SearchForm, TermsField
from parlascope.corpus.models import Corpus
from parlascope.forms import SeedField
from training.exploring import measures_of, question_for
from training.methods.trends import MOST_NEIGHBOURS, Question, Selection
from training.models import ScoredCorpus


class SelectionForm(SearchForm):
    q = TermsField(
        required=False,
        label="Around any of these words or phrases",
        help_text="One on each line. Empty for all speech.",
    )
    neighbours = forms.IntegerField(
        required=False, min_value=0, max_value=MOST_NEIGHBOURS, label="With so many sentences on each side"
    )

    def selection(self) -> Selection:
        typed = self.cleaned_data
        return Selection.of(self.filters(), typed["q"], self.by_lemma, typed["neighbours"] or 0)


class ScoringForm(SelectionForm):
    percent = forms.FloatField(
        min_value=0.001,
        max_value=100,
        label="Per cent of them, drawn at random",
        help_text="A few per cent of a large corpus show its trends in a fraction of the time.",
    )
    seed = SeedField("The same seed draws the same sentences.")

    def __init__(self, corpus: Corpus, query: QueryDict) -> None:
        super().__init__(corpus, _with_defaults(query, {"percent": "100", "seed": "1"}))


class QuestionForm(SelectionForm):
    group_by = forms.ChoiceField(
        label="Compare",
        choices={
            "all": "Nobody: all together",
            "party": "Parties",
            "speaker": "Speakers",
            "gender": "Genders",
            "government": "Government and opposition",
        },
    )
    per = forms.ChoiceField(
        label="Over time", choices={"year": "By year", "month": "By month", "all": "All dates together"}
    )
    measure = forms.ChoiceField()
    # These name one point of the chart, for the list of its sentences.
    group = forms.CharField(required=False, strip=False)
    period = forms.CharField(required=False)

    def __init__(self, scoring: ScoredCorpus, query: QueryDict) -> None:
        self._scoring, measures = scoring, measures_of(scoring)
        # The chair's procedure says nothing of a party, so a first look leaves it out.
        first_look = {} if "group_by" in query else {"without_chair": "on"}
        defaults = {"group_by": "all", "per": "year", "measure": next(iter(measures))} | first_look
        super().__init__(scoring.version.corpus, _with_defaults(query, defaults))
        measure: Any = self.fields["measure"]
        measure.choices = measures

    def question(self) -> Question:
        typed = self.cleaned_data
        return question_for(self._scoring, self.selection(), typed["group_by"], typed["per"], typed["measure"])


def _with_defaults(query: QueryDict, defaults: dict[str, str]) -> QueryDict:
    data = query.copy()
    for name, value in defaults.items():
        data.setdefault(name, value)
    return data
