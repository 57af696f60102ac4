"""Specifications, and starting a check or an analysis."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from biasapp.analyses import services
from biasapp.analyses.manifests import order_repeat
from biasapp.api.results import OfAnalysis
from biasapp.methods.design import CHAIR_HELP, DEFAULT_SEEDS, FEWEST_SHUFFLES, METHODS, Design
from biasapp.models import Analysis, SavedSpecification
from biasapp.periods.period import DIVISIONS, Period
from biasapp.results.scope import needs_rerun
from biasapp.specifications.files import read_specification
from biasapp.specifications.saved import all_specifications, save_specification
from biasapp.specifications.specification import Specification, checked
from parlascope.api.endpoints import Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Named, Paged, Reference, text, upload
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError, listing
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.names import MAX_NAME_LENGTH
from parlascope.ui.uploads import upload_folder


class AnalysisRow(serializers.ModelSerializer):
    corpus = serializers.IntegerField(source="corpus_version.corpus_id")
    specification = serializers.CharField(source="specification_name", allow_null=True)
    needs_rerun = serializers.SerializerMethodField()

    class Meta:
        model = Analysis
        fields = ["id", "name", "corpus", "specification", "needs_rerun", "created_at"]

    def get_needs_rerun(self, analysis: Analysis) -> bool:
        return needs_rerun(analysis)


class SpecificationName(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        known = {each.name: each for each in all_specifications()}
        if (name := super().to_internal_value(data)) not in known:
            raise serializers.ValidationError(f"No specification has this name. Known names: {listing(known)}.")
        return known[name]

    def run_validators(self, value: Any) -> None:
        """They are for text, which a known name has passed."""


class TermLists(Input):
    name = text("By default, the document's or the file's own.", MAX_NAME_LENGTH)
    document = serializers.JSONField(required=False, help_text="T1, T2 and views, as in a specification's JSON file.")
    file = upload(required=False, help_text="Or a JSON file, or a table with the columns term, list and view.")


class Subject(Input):
    corpus = Reference(Corpus.objects.visible_to)
    specification = SpecificationName()
    periods = serializers.ChoiceField(list(DIVISIONS), required=False, help_text="Decades, unless you give your own.")
    own_periods = text("A line for each: its name, first day and last day, with commas.", 100_000)
    periods_file = upload(required=False, help_text="A table with the columns name, from and until.")
    with_chair = serializers.BooleanField(default=None, allow_null=True, help_text=CHAIR_HELP)
    common_terms = serializers.BooleanField(default=False, help_text="Use only the terms that every period has.")


class NewAnalysis(Named, Subject):
    method = serializers.ChoiceField(list(METHODS), default="word2vec")
    seeds = serializers.IntegerField(default=DEFAULT_SEEDS)
    shuffles = serializers.IntegerField(default=0, help_text=f"{FEWEST_SHUFFLES} or more, to test the trend.")
    scoring = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="Sentiment scores, by name. By default the newest unfiltered ones.",
    )


class Changes(Named):
    """What is left out stays as it was, except that a scoring which has been rerun replaces the faulty one."""

    method = serializers.ChoiceField(list(METHODS), required=False)
    seeds = serializers.IntegerField(required=False)
    shuffles = serializers.IntegerField(required=False)
    common_terms = serializers.BooleanField(default=None, allow_null=True)
    scoring = serializers.CharField(required=False, allow_null=True)


class Manifest(Named):
    manifest = upload()


class OwnVectors(Input):
    vectors = upload(help_text="word2vec's text or binary format, or a fastText .vec file. It may be gzipped.")
    specification = SpecificationName()
    year = serializers.IntegerField(default=None, min_value=1, max_value=9999, help_text="Whose terms are used.")


def _term_lists(typed: Typed) -> Specification:
    if ("document" in typed) == ("file" in typed):
        raise UserError("Give either a document or a file.")
    if "document" in typed:
        return checked(typed["document"], "document")
    with upload_folder() as uploads:
        return read_specification(uploads.save([typed["file"]])[0])


def _division(typed: Typed) -> str | list[Period]:
    if sum(bool(typed.get(name)) for name in ("periods", "own_periods", "periods_file")) > 1:
        raise UserError("Give only one of periods, own_periods and periods_file.")
    if typed["own_periods"] or "periods_file" in typed:
        return services.own_periods(typed["own_periods"], typed.get("periods_file"))
    return typed.get("periods", "decade")


def _design(typed: Typed) -> Design:
    names = ("with_chair", "common_terms", "method", "seeds", "shuffles", "scoring")
    options = {name: typed[name] for name in names if name in typed}
    return services.plan(typed["corpus"].current, typed["specification"], _division(typed), **options)


def _with_id(specification: Specification) -> dict[str, Any]:
    saved = SavedSpecification.objects.filter(name=specification.name).first()
    return {"id": saved and saved.pk, "name": specification.name, "document": specification.document}


class Specifications(Endpoint):
    @operation(Paged, PageOf())
    def get(self, _: Typed) -> list[dict[str, Any]]:
        """The paper's two specifications, which have no id, and the saved ones."""
        return list(map(_with_id, all_specifications()))

    @operation(TermLists, status=201)
    def post(self, typed: Typed) -> dict[str, Any]:
        """Save term lists of your own."""
        return _with_id(save_specification(_term_lists(typed), self.user, typed["name"]).specification)


class OneSpecification(Endpoint):
    def find(self) -> None:
        self.saved = get_object_or_404(SavedSpecification, pk=self.kwargs["specification_id"])
        if not self.saved.may_be_changed_by(self.user):
            raise PermissionDenied("Only its writer or an admin can change a specification. Save a copy.")

    @operation(TermLists)
    def put(self, typed: Typed) -> dict[str, Any]:
        """Replace your term lists. Analyses keep the copy that they used."""
        name = typed["name"] or self.saved.name
        return _with_id(save_specification(_term_lists(typed), self.user, name, self.saved).specification)

    @operation(answer=None)
    def delete(self) -> None:
        """Delete your term lists. Analyses keep the copy that they used."""
        self.saved.delete()


class Checks(Endpoint):
    @operation(Subject, **STARTED)
    def post(self, typed: Typed) -> Job:
        """See which terms each period has, before a long run. The check is the job's result."""
        return enqueue(services.order_check(typed["corpus"].current, _design(typed)), self.user)


class Analyses(Endpoint):
    @operation(Paged, PageOf(AnalysisRow))
    def get(self, _: Typed) -> QuerySet[Analysis]:
        """The analyses, which all researchers share."""
        return Analysis.objects.visible_to(self.user).select_related("corpus_version")

    @operation(NewAnalysis, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Measure WEAT, ECT and CBT for each period and view."""
        return enqueue(services.order_design(typed["name"], typed["corpus"].current, _design(typed)), self.user)


class Variation(OfAnalysis):
    @operation(Changes, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Run an analysis again with other options, on its own corpus version, periods and term lists."""
        if typed["common_terms"] is None:
            del typed["common_terms"]
        return enqueue(services.order_rerun(analysis=self.analysis, **typed), self.user)


class Repetition(Endpoint):
    @operation(Manifest, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Run an analysis again from its manifest.json, and compare the scores."""
        with upload_folder() as uploads:
            return enqueue(order_repeat(typed["name"], uploads.save([typed["manifest"]])[0]), self.user)


class VectorScoring(Endpoint):
    @operation(OwnVectors, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Measure WEAT and ECT on word vectors of your own."""
        return services.start_vector_scores(typed, self.user)


class VectorScores(Endpoint):
    @operation()
    def get(self) -> dict[str, Any]:
        """The scores that such a job has found."""
        return services.vector_scores(self.user, self.kwargs["job_id"])
