"""Score a corpus, and read its scores."""

from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import NotFound

from annotation.api.leading import LaterRound
from annotation.models import Study
from annotation.studies import team_of
from parlascope.accounts.models import User
from parlascope.api.endpoints import FILE, Endpoint, PageOf, Slices, Typed, operation
from parlascope.api.fields import AnyOf, Input, Paged, Reference, seed, text
from parlascope.corpus.api import SentenceFilter
from parlascope.corpus.models import Corpus
from parlascope.downloads import download
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.names import MAX_NAME_LENGTH
from training import estimating, exploring, scoring
from training.methods.trends import GROUPINGS, MOST_NEIGHBOURS, PERIODS, Question, Selection
from training.models import Classifier, ScoredCorpus
from training.uncertain import order_uncertain_round


class Scores(serializers.ModelSerializer):
    model = serializers.IntegerField(source="classifier_id")
    corpus = serializers.IntegerField(source="version.corpus_id")
    is_provisional = serializers.BooleanField(source="classifier.dataset.is_provisional")
    coverage = serializers.CharField(source="current_coverage")
    tested_on = serializers.CharField(source="classifier.tested_on")
    needs_rerun = serializers.BooleanField()

    class Meta:
        model = ScoredCorpus
        fields = [
            *("id", "name", "model", "corpus", "classes", "polarities", "coverage", "sentences", "tested_on"),
            *("is_complete", "is_validated", "is_invented", "is_provisional", "is_collapsed", "needs_rerun"),
            *("estimates", "estimated_at"),
        ]


class Selected(SentenceFilter):
    keyword = AnyOf("Only sentences with any of these words or phrases.")
    neighbours = serializers.IntegerField(
        default=0, min_value=0, max_value=MOST_NEIGHBOURS, help_text="And so many on each side of those."
    )


class ScoringPlan(Selected):
    model = Reference(Classifier.objects.visible_to)
    corpus = Reference(Corpus.objects.visible_to)
    percent = serializers.FloatField(default=100, help_text="Score only this random share.")
    seed = seed()


class ScoresName(Input):
    name = text("By default, “CORPUS by MODEL”.", MAX_NAME_LENGTH)


class NewScores(ScoringPlan, ScoresName):
    pass


class TrendQuery(Selected):
    by = serializers.ChoiceField(list(GROUPINGS), default="all")
    per = serializers.ChoiceField(list(PERIODS), default="year")
    measure = text(exploring.MEASURE_HELP)
    without_chair = serializers.BooleanField(default=True)


class PointQuery(Paged, TrendQuery):
    group = serializers.CharField(trim_whitespace=False)
    period = serializers.CharField()
    order = serializers.ChoiceField(["corpus", "negative", "positive"], default="corpus")


def _selection(typed: Typed, corpus: Corpus) -> Selection:
    return Selection.of(corpus.filters(typed), typed["keyword"], typed["lemma"], typed["neighbours"])


def _request(typed: Typed) -> scoring.Request:
    corpus = typed["corpus"]
    return scoring.Request(typed["model"], corpus, _selection(typed, corpus), typed["percent"], typed["seed"])


def _seen_by(viewer: User, scored: ScoredCorpus) -> ScoredCorpus:
    scored.estimates = scored.estimates_for(viewer)
    return scored


class ScoredCorpora(Endpoint):
    @operation(Paged, PageOf(Scores))
    def get(self, _: Typed) -> Slices:
        """The corpora that your models have scored."""
        own = ScoredCorpus.objects.visible_to(self.user).select_related("version", "classifier__dataset")
        return Slices(own.count(), lambda skip, size: [_seen_by(self.user, each) for each in own[skip : skip + size]])

    @operation(NewScores, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Score a corpus, a filtered part or a random share of it."""
        return enqueue(scoring.order_scoring(_request(typed).begin(typed["name"], self.user)), self.user)


class ScoringTime(Endpoint):
    @operation(ScoringPlan)
    def get(self, typed: Typed) -> dict[str, Any]:
        """How many sentences would be scored, and how long one worker would take."""
        return _request(typed).described()


class OfScores(Endpoint):
    wanted: dict[str, bool] = {"is_complete": True}

    def find(self) -> None:
        own = ScoredCorpus.objects.visible_to(self.user)
        self.scored = get_object_or_404(own, pk=self.kwargs["scoring_id"], **self.wanted)

    def question(self, typed: Typed) -> Question:
        selection = _selection(typed, self.scored.version.corpus)
        return exploring.question_for(self.scored, selection, typed["by"], typed["per"], typed["measure"])


class OneScoredCorpus(OfScores):
    wanted = {}

    @operation(answer=Scores)
    def get(self) -> ScoredCorpus:
        """What was scored, and in `estimates` the class shares corrected for the model's errors."""
        return _seen_by(self.user, self.scored)

    @operation(answer=None)
    def delete(self) -> None:
        """Discard scores whose job was stopped before its end."""
        scoring.discard(self.scored)


class ScoringResumption(OfScores):
    wanted = {}

    @operation(**STARTED)
    def post(self) -> Job:
        """Score the shards that are still missing."""
        return enqueue(scoring.order_scoring(self.scored), self.user)


class ScoringRerun(OfScores):
    wanted = {}

    @operation(ScoresName, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Score the same sentences again, after the model was repaired or the labels' polarity changed."""
        return enqueue(scoring.order_scoring(scoring.begin_rerun(self.scored, typed["name"], self.user)), self.user)


class Trend(OfScores):
    @operation(TrendQuery)
    def get(self, typed: Typed) -> dict[str, Any]:
        """The mean for each group and period, with a 95% interval that is clustered by speech."""
        return exploring.described_trend(self.scored, self.question(typed))


class TrendFile(OfScores):
    @operation(TrendQuery, FILE)
    def get(self, typed: Typed) -> HttpResponseBase:
        """The trend as a csv or tex table, or as an svg, pdf or png figure."""
        if (extension := self.kwargs["extension"]) not in exploring.TREND_FORMATS:
            raise NotFound
        content = exploring.trend_bytes(self.scored, self.question(typed), extension)
        return download([content], f"{self.scored} trend", extension)


class PointSentences(OfScores):
    @operation(PointQuery, PageOf())
    def get(self, typed: Typed) -> Slices:
        """The sentences behind a point of the trend."""
        point = (self.question(typed), typed["group"], typed["period"], typed["order"])
        total, lines = exploring.sentences_at(self.scored, *point, typed["offset"], typed["limit"])
        return Slices(total, lambda *_: lines)


class ScoreData(OfScores):
    @operation(answer=FILE)
    def get(self) -> HttpResponseBase:
        """The scores of all `sentences` or `speeches`, as csv, parquet or jsonl."""
        unit, extension = self.kwargs["unit"], self.kwargs["data_format"]
        if unit not in exploring.UNITS or extension not in exploring.DATA_FORMATS:
            raise NotFound
        return download(exploring.data_chunks(self.scored, unit, extension), f"{self.scored} {unit}", extension)


class Estimates(OfScores):
    @operation(**STARTED)
    def post(self) -> Job:
        """Correct the class shares again, with the labels as they stand now."""
        return enqueue(estimating.order_estimates(self.scored), self.user)


class UncertainRound(OfScores):
    @operation(LaterRound, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Give the model's study the sentences that the model is least sure of, as a new round."""
        study = get_object_or_404(Study.objects.visible_to(self.user), pk=self.scored.classifier.dataset.study_id)
        team = team_of(study, typed["seats"], typed["overlap"])
        return enqueue(order_uncertain_round(self.scored, study, typed["size"], *team), self.user)
