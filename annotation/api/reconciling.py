from django.db.models import QuerySet
from rest_framework import serializers

from annotation import reconciling
from annotation.api.access import ForMembers
from annotation.labelling import MAX_COMMENT_LENGTH
from annotation.models import Assignment, Item, Reconciliation
from parlascope.api.endpoints import PageOf, Typed, operation
from parlascope.api.fields import Input, Paged, text

ANSWER_FIELDS = ["label", "sarcasm", "is_skipped", "comment"]


class GivenAnswer(serializers.ModelSerializer):
    seat = serializers.IntegerField(source="coder.number")

    class Meta:
        model = Assignment
        fields = ["seat", *ANSWER_FIELDS, "is_withdrawn"]


class Decision(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)

    class Meta:
        model = Reconciliation
        fields = ["label", "sarcasm", "note", "user", "created_at"]


class DisagreementFilter(Paged):
    settled = serializers.BooleanField(default=False)


class Disagreement(serializers.ModelSerializer):
    class Meta:
        model = Item
        fields = ["number", "reconciled_label"]


class OpenedDisagreement(Disagreement):
    answers = GivenAnswer(many=True, source="current_answers")
    decisions = Decision(many=True, source="reconciliations")

    class Meta(Disagreement.Meta):
        fields = [*Disagreement.Meta.fields, "text", "before", "after", "answers", "decisions"]


class NewDecision(Input):
    label = serializers.CharField()
    sarcasm = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="By default that of the last decision, or else what all annotators say.",
    )
    note = text(most=MAX_COMMENT_LENGTH)
    decisions_seen = serializers.IntegerField(default=0, help_text="To change a decision, how many there are.")


class Disagreements(ForMembers):
    @operation(DisagreementFilter, PageOf(Disagreement))
    def get(self, typed: Typed) -> QuerySet[Item]:
        """The open disagreements that you take part in, or the settled ones.

        Asking for the open ones makes your labels final wherever somebody else has given one too.
        """
        if typed["settled"]:
            return reconciling.settled(self.user, self.study).order_by("number")
        return reconciling.begin(self.user, self.study)


class OneDisagreement(ForMembers):
    @operation(answer=OpenedDisagreement)
    def get(self) -> Item:
        """A sentence with each annotator's answer. From now on, those answers cannot be changed."""
        return reconciling.opened(self.user, self.study, self.kwargs["number"])

    @operation(NewDecision, OpenedDisagreement)
    def put(self, typed: Typed) -> Item:
        """Settle a disagreement. The independent labels stay as they were."""
        item = reconciling.opened(self.user, self.study, self.kwargs["number"])
        if typed["sarcasm"] is None:
            typed["sarcasm"] = reconciling.suggested_sarcasm(item)
        reconciling.reconcile(item, self.user, **typed)
        return Item.objects.get(pk=item.pk)
