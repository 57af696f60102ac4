"""A study's sentences, their history, and agreement."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.access import ForLeads
from annotation.api.reconciliation import ANSWER_FIELDS, Decision, GivenAnswer
from annotation.forms import SelectionForm
from annotation.labels import items as browsing
from annotation.labels.agreement import MOST_GROUPS, LabelMatrix, agreement_report
from annotation.labels.blindness import comparable_items, hidden_count, unhidden_items, visible_items
from annotation.methods.schemes import HARD, SOFT
from annotation.methods.splits import SPLITS
from annotation.models import Assignment, Item, Revision
from annotation.studies import services
from parlascope.api.endpoints import PageOf, Slices, Typed, operation
from parlascope.api.fields import Paged


class PastAnswer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True, help_text="Null if it was imported.")

    class Meta:
        model = Revision
        fields = [*ANSWER_FIELDS, "seconds", "user", "created_at"]


class AnswerHistory(GivenAnswer):
    revisions = PastAnswer(many=True)

    class Meta(GivenAnswer.Meta):
        fields = [*GivenAnswer.Meta.fields, "revisions"]


class Sentence(serializers.ModelSerializer):
    round = serializers.CharField(source="round.name")
    label = serializers.SerializerMethodField(help_text="The final one, if it is settled.")
    answers = GivenAnswer(many=True)

    class Meta:
        model = Item
        fields = [
            *("number", "text", "round", "label", "answers", "reconciled_label", "disagreement", "stratum", "weight"),
            *("parliament", "date", "name", "party", "corpus", "source", "document_id", "sentence_id"),
            *("split", "imported_label"),
        ]

    def get_label(self, item: Any) -> str | None:
        return browsing.final_label(item, item.answers)


class SentenceHistory(Sentence):
    answers = AnswerHistory(many=True)
    decisions = Decision(many=True, source="reconciliations")

    class Meta(Sentence.Meta):
        fields = [*Sentence.Meta.fields, "before", "after", "decisions"]


class KnownSentence(serializers.ModelSerializer):
    answers = GivenAnswer(many=True)

    class Meta:
        model = Item
        fields = ["number", "text", "answer", "explanation", "answers"]


class SentenceFilters(Paged):
    round = serializers.CharField(required=False, source="round__name")
    parliament = serializers.CharField(required=False)
    stratum = serializers.CharField(required=False)
    split = serializers.ChoiceField(SPLITS, required=False)
    disagreement = serializers.ChoiceField([HARD, SOFT], required=False)
    marked = serializers.ChoiceField(list(browsing.MARKS), required=False)
    seat = serializers.IntegerField(required=False, help_text="Given to this annotator.")
    label = serializers.CharField(required=False, help_text="Given this label by that annotator, or by any.")


class AgreementCell(Paged):
    level = serializers.CharField(required=False, help_text="By default, the scheme's main one.")
    round = serializers.CharField(required=False)
    parliament = serializers.CharField(required=False)
    stratum = serializers.CharField(required=False)
    stretch = serializers.IntegerField(required=False, help_text="A stretch of time, from 1.")
    first = serializers.IntegerField(required=False, help_text="Labelled by this annotator.")
    first_chose = serializers.CharField(required=False, help_text="Who gave this class.")
    second = serializers.IntegerField(required=False)
    second_chose = serializers.CharField(required=False)
    shared = serializers.BooleanField(default=False, help_text="With two labels or more.")
    differing = serializers.BooleanField(default=False, help_text="With labels that differ at this level.")


class Sentences(ForLeads):
    @operation(SentenceFilters, PageOf(Sentence))
    def get(self, typed: Typed) -> Slices:
        """The study's sentences with their labels, without those that you have still to label yourself."""
        if "seat" in typed:
            services.team_of(self.study, [typed["seat"]], None)
        if "label" in typed:
            self.study.scheme.require(typed["label"])
        plain = ("round__name", "parliament", "stratum", "split", "disagreement")
        # Even a sentence's absence from such a list would tell of others' labels.
        among = comparable_items if typed.keys() & {"label", "disagreement"} else visible_items
        items = among(self.study, self.user).filter(**{name: typed[name] for name in plain if name in typed})
        if "marked" in typed:
            items = browsing.marked(self.study, items, typed["marked"])
        lookups = {"seat": "coder__number", "label": "label"}
        if given := {lookup: typed[name] for name, lookup in lookups.items() if name in typed}:
            items = items.filter(pk__in=Assignment.objects.filter(coder__study=self.study, **given).values("item"))
        ids = items.order_by("number").values_list("pk", flat=True)
        return Slices(
            ids.count(), lambda skip, many: browsing.revealed(self.study, self.user, list(ids[skip : skip + many]))
        )


class OneSentence(ForLeads):
    @operation(answer=SentenceHistory)
    def get(self) -> Item:
        """A sentence with every answer and decision that it has ever had."""
        item = get_object_or_404(unhidden_items(self.study, self.user), number=self.kwargs["number"])
        return browsing.revealed(self.study, self.user, [item.pk])[0]


class Agreement(ForLeads):
    @operation()
    def get(self) -> dict[str, Any]:
        """Krippendorff's alpha at each level, overall and by round, parliament, stratum, pair and stretch of time.

        A breakdown has at most its 200 largest groups.
        `hidden` counts the sentences that are left out because you have still to label them.
        """
        report = agreement_report(self.study, self.user, MOST_GROUPS)
        return report | {"hidden": hidden_count(self.study, self.user)}


class AgreementSentences(ForLeads):
    @operation(AgreementCell, PageOf(Sentence))
    def get(self, typed: Typed) -> Slices:
        """The sentences behind an alpha, or behind a cell of two annotators' confusion matrix."""
        matrix = LabelMatrix(self.study, comparable_items(self.study, self.user))
        if not (form := SelectionForm(matrix, typed)).is_valid():
            raise serializers.ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
        ids = matrix.select(form.selection())
        return Slices(len(ids), lambda skip, many: browsing.revealed(self.study, self.user, ids[skip : skip + many]))
