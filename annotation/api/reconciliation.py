from django.db.models import QuerySet
from rest_framework import serializers

from annotation.api.access import ForMembers
from annotation.labels import reconciliation
from annotation.labels.answers import MAX_COMMENT_LENGTH
from annotation.labels.blindness import may_count_disagreements
from annotation.models import Assignment, Item, Reconciliation
from parlascope.api.endpoints import PageOf, Typed, operation
from parlascope.api.fields import Input, Paged, text
from parlascope.errors import UserError

ANSWER_FIELDS = ["label", "sarcasm", "is_skipped", "comment"]
NOT_STARTED = "Start reconciling first, with POST /api/studies/{}/disagreements/. That makes the labels final."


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

        While you can still change a label that somebody else has given too, the open ones are refused.
        """
        if typed["settled"]:
            return reconciliation.settled(self.user, self.study).order_by("number")
        if not may_count_disagreements(self.study, self.user):
            raise UserError(NOT_STARTED.format(self.study.pk))
        return reconciliation.open_items(self.user, self.study)

    @operation(answer=None)
    def post(self) -> None:
        """Start reconciling.

        Everybody's labels become final on the sentences that have several, as far as you take part in them.
        """
        reconciliation.begin(self.user, self.study)


class OneDisagreement(ForMembers):
    def find(self) -> None:
        super().find()
        self.item = reconciliation.find_item(self.user, self.study, self.kwargs["number"])

    @operation(answer=OpenedDisagreement)
    def get(self) -> Item:
        """A sentence with each annotator's answer, once reconciling has been started."""
        if not self.item.is_locked:
            raise UserError(NOT_STARTED.format(self.study.pk) + " Only disagreements are shown.")
        return self.item

    @operation(NewDecision, OpenedDisagreement)
    def put(self, typed: Typed) -> Item:
        """Settle a disagreement, which also starts reconciling. The independent labels stay as they were."""
        item = self.item
        if not (item.is_locked or may_count_disagreements(self.study, self.user)):
            raise UserError(NOT_STARTED.format(self.study.pk))
        if typed["sarcasm"] is None:
            typed["sarcasm"] = reconciliation.suggested_sarcasm(item)
        reconciliation.reconcile(item, self.user, **typed)
        if not item.is_locked:
            reconciliation.begin(self.user, self.study)
        return Item.objects.get(pk=item.pk)
