"""Lexicons, schemes, and the two ways to begin a study."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.imports import labels as importing
from annotation.methods.sampling import LEXICON, PASSAGES, RANDOM
from annotation.methods.schemes import LABEL_KEYS, MAX_LABEL_LENGTH, Label, scheme_of_labels
from annotation.models import Lexicon
from annotation.sampling import lexicons, samples
from annotation.sampling.samples import Plan
from annotation.studies import services
from parlascope.api.endpoints import Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Named, Paged, Reference, seed, several, text, upload
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue


class LexiconRow(serializers.ModelSerializer):
    class Meta:
        model = Lexicon
        fields = ["id", "name", "origin"]


class NewLexicon(Named):
    lexicon_files = several(upload(), help_text="Words with a polarity, as in CroSentiLex, SentiWS or any table.")
    positive_files = several(upload(), help_text="Plain lists of positive words.")
    negative_files = several(upload(), help_text="Plain lists of negative words.")
    lexicons = several(Reference(lambda _: Lexicon.objects.all()), help_text="Saved lexicons.")


class InCorpus(Input):
    corpus = Reference(Corpus.objects.visible_to)


class AcceptedForms(Named, InCorpus):
    forms = several(serializers.CharField(), 100_000, required=True, help_text="Of those that were suggested.")


class NewLabel(Input):
    name = serializers.CharField(max_length=MAX_LABEL_LENGTH)
    description = text(most=200)
    group = text("Labels of one group differ only softly. Give all of them one, or none.", MAX_LABEL_LENGTH)
    polarity = serializers.FloatField(
        default=None, allow_null=True, help_text="Its sentiment from -1 to +1. Give all labels one, or none."
    )


class NewScheme(Named):
    labels = several(NewLabel(), len(LABEL_KEYS), required=True, help_text="In order. Their keys are 1, 2, 3 and on.")
    has_sarcasm = serializers.BooleanField(default=True)


class NewSample(NewLexicon):
    corpora = several(Reference(Corpus.objects.visible_to), samples.MAX_CORPORA, required=True)
    design = serializers.ChoiceField([LEXICON, RANDOM, PASSAGES], default=LEXICON)
    size = serializers.IntegerField(default=Plan.size)
    seed = seed()
    passage_length = serializers.IntegerField(default=Plan.passage_length)
    scheme = serializers.CharField(default="six-level")
    annotators = serializers.IntegerField(default=Plan.annotators)
    overlap = serializers.IntegerField(
        default=Plan.overlap, min_value=1, help_text="Labels for each sentence of the first round."
    )
    overlap_percent = serializers.IntegerField(
        default=Plan.overlap_percent, min_value=0, max_value=100, help_text="The first round's share."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Only count: the job's result is the funnel.")


class LabelledFile(Named):
    file = upload(help_text="A table with a label column for each annotator, or a Label Studio or doccano export.")
    scheme = text("By default six or three levels, as the labels show.")
    sheet = text()
    text_column = text()
    label_columns = several(serializers.CharField(), help_text="Headers, or numbers from 1.")


class Lexicons(Endpoint):
    @operation(Paged, PageOf(LexiconRow))
    def get(self, _: Typed) -> QuerySet[Lexicon]:
        """The saved lexicons."""
        return Lexicon.objects.defer("words")

    @operation(NewLexicon, LexiconRow, 201)
    def post(self, typed: Typed) -> Lexicon:
        """Merge files and saved lexicons into a new one."""
        return lexicons.save_lexicon(typed["name"], lexicons.chosen(typed))


class OfLexicon(Endpoint):
    def find(self) -> None:
        self.lexicon = get_object_or_404(Lexicon, pk=self.kwargs["lexicon_id"])


class OneLexicon(OfLexicon):
    @operation()
    def get(self) -> dict[str, Any]:
        """A lexicon's words, and those that were dropped."""
        return {**LexiconRow(self.lexicon).data, "words": self.lexicon.words, **lexicons.described(self.lexicon)}


class Coverage(OfLexicon):
    @operation(InCorpus)
    def get(self, typed: Typed) -> dict[str, Any]:
        """How much of a lexicon a corpus has, and Serbian forms of its entries that occur there."""
        pair = (self.lexicon, typed["corpus"])
        return {"coverage": lexicons.coverage(*pair), "suggestions": lexicons.serbian_suggestions(*pair)}


class SerbianForms(OfLexicon):
    @operation(AcceptedForms, LexiconRow, 201)
    def post(self, typed: Typed) -> Lexicon:
        """Save a copy of a lexicon with the suggested forms that are right."""
        suggested = {each["form"]: each for each in lexicons.serbian_suggestions(self.lexicon, typed["corpus"])}
        if unknown := set(typed["forms"]) - set(suggested):
            raise UserError(f"“{min(unknown)}” is not among the forms that are suggested for this corpus.")
        accepted = [each for form, each in suggested.items() if form in typed["forms"]]
        return lexicons.save_with_forms(typed["name"], self.lexicon, accepted)


class Schemes(Endpoint):
    @operation(Paged, PageOf())
    def get(self, _: Typed) -> list[dict[str, Any]]:
        """The built-in schemes and the saved ones."""
        return [scheme.described() for scheme in services.schemes().values()]

    @operation(NewScheme, status=201)
    def post(self, typed: Typed) -> dict[str, Any]:
        """Save a scheme of your own."""
        rows = typed["labels"]
        labels = [Label(row["name"], key, row["description"]) for row, key in zip(rows, LABEL_KEYS, strict=False)]
        scheme = scheme_of_labels(typed["name"], labels, [row["group"] for row in rows], typed["has_sarcasm"])
        scheme = scheme.with_polarity([row["polarity"] for row in rows])
        services.save_scheme(scheme)
        return scheme.described()


class Sampling(Endpoint):
    @operation(NewSample, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Draw sentences from corpora into a new study."""
        order = samples.order_preview if typed["dry_run"] else samples.order_draw
        return enqueue(order(samples.plan_params(samples.typed_plan(typed))), self.user)


class StudyImport(Endpoint):
    @operation(LabelledFile, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Make a study from sentences that may be labelled already."""
        return importing.start_upload(typed, self.user)
