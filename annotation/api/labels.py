"""An annotator's endpoints, which the labelling page uses too. They give a sentence and one's own answer, no more."""

from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from annotation.api.access import ForAnnotators, ForMembers
from annotation.labels import answers, blindness
from annotation.labels.answers import as_card
from annotation.labels.card_ids import find_assignment
from annotation.studies import services
from parlascope.accounts import invitations
from parlascope.accounts.models import Role
from parlascope.api.endpoints import Endpoint, PageOf, Slices, Typed, operation
from parlascope.api.fields import Input, Paged


class Card(serializers.Serializer):
    """A sentence as its annotator gets it. A check item looks like any other."""

    id = serializers.IntegerField()
    position = serializers.IntegerField()
    text = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()
    label = serializers.CharField(allow_null=True)
    sarcasm = serializers.BooleanField()
    is_skipped = serializers.BooleanField()
    comment = serializers.CharField()
    token = serializers.CharField(help_text="Of the current answer. A change names it in `replaces`.")
    is_practice = serializers.BooleanField()
    is_final = serializers.BooleanField(help_text="The answer can no longer be changed.")
    solution = serializers.DictField(allow_null=True, help_text="Of a practice sentence, once it is labelled.")


class Cards(serializers.Serializer):
    cards = Card(many=True)


class SavedCard(serializers.Serializer):
    card = Card()


class Share(serializers.Serializer):
    total = serializers.IntegerField()
    labelled = serializers.IntegerField()
    skipped = serializers.IntegerField()
    seconds_each = serializers.FloatField(allow_null=True)


class OwnSeat(Share):
    study_id = serializers.IntegerField(source="study.pk")
    study = serializers.CharField()
    seat = serializers.IntegerField(source="coder.number")
    to_reconcile = serializers.IntegerField(allow_null=True, help_text="Null while it would tell of others' labels.")


class QueueQuery(Input):
    skipped = serializers.BooleanField(default=False)
    start = serializers.IntegerField(default=0, min_value=0, max_value=2**53, help_text="The first `position`.")
    limit = serializers.IntegerField(default=50, min_value=1, max_value=200)


class NewAnswer(Input):
    label = serializers.CharField(allow_null=True)
    sarcasm = serializers.BooleanField(default=False)
    is_skipped = serializers.BooleanField(default=False)
    comment = serializers.CharField(
        required=False, allow_blank=True, max_length=answers.MAX_COMMENT_LENGTH, help_text="By default it stays."
    )
    token = serializers.CharField(min_length=8, max_length=40, help_text="Make a random one for each new answer.")
    replaces = serializers.CharField(default="", allow_blank=True, max_length=40, help_text="The card's `token`.")
    seconds = serializers.FloatField(default=None, allow_null=True, min_value=0)


class SeatLink(Input):
    link = serializers.CharField(max_length=500)


class Work(Endpoint):
    least_role = Role.ANNOTATOR

    @operation(Paged, PageOf(OwnSeat))
    def get(self, _: Typed) -> list[dict[str, Any]]:
        """Your seats in all studies."""
        return services.work_of(self.user)

    @operation(SeatLink, None)
    def post(self, typed: Typed) -> None:
        """Take the seat that an invitation's link offers."""
        if not (invitation := invitations.find_open(services.SEAT, typed["link"].rstrip("/").rpartition("/")[2])):
            raise NotFound("This link has been used, replaced or has expired. Ask for a new one.")
        with transaction.atomic():
            invitations.accept(invitation, self.user)
            services.take_invited_seat(invitation, self.user)


class Guidelines(ForMembers):
    @operation()
    def get(self) -> dict[str, Any]:
        """A study's scheme, and its guidelines in Markdown."""
        return {"scheme": self.study.scheme.described(), "guidelines": self.study.guidelines}


class Queue(ForAnnotators):
    @operation(QueueQuery, Cards)
    def get(self, typed: Typed) -> Response:
        """The next sentences that you have to label."""
        waiting = answers.queue(self.coder, skipped=typed["skipped"], start=typed["start"])[: typed["limit"]]
        return Response({"cards": list(map(as_card, waiting))})  # annotators wait for this, and it is plain already


class Progress(ForAnnotators):
    @operation(answer=Share)
    def get(self) -> dict[str, Any]:
        """How much of your share you have labelled."""
        return answers.progress(self.coder)


class Answers(ForAnnotators):
    @operation(Paged, PageOf(Card))
    def get(self, _: Typed) -> Slices:
        """Your own answers, the newest first."""
        answered = answers.answered(self.coder)
        return Slices(answered.count(), lambda skip, many: map(as_card, answered[skip : skip + many]))


class OneAnswer(ForAnnotators):
    def find(self) -> None:
        super().find()
        self.assignment = find_assignment(self.coder, self.kwargs["assignment_id"])

    @operation(NewAnswer, SavedCard, conflict="It has an answer that you have not seen, which is in `card`.")
    def put(self, typed: Typed) -> Response:
        """Label, skip or flag the sentence of a card.

        Sending the same request again changes nothing, so repeat it until it is answered.
        """
        comment = typed.get("comment", self.assignment.comment)
        reply = answers.Reply(typed["label"], typed["sarcasm"], typed["is_skipped"], comment)
        tokens = (typed["token"], typed["replaces"])
        as_asked = {"id": self.kwargs["assignment_id"]}  # a plain id too, or its sender would not know the reply
        try:
            saved = answers.save_reply(self.assignment, self.user, reply, *tokens, typed["seconds"])
        except answers.StaleReplyError as error:
            return Response({"detail": str(error), "card": as_card(error.current) | as_asked}, 409)
        return Response({"card": as_card(saved) | as_asked})


class FinalAnswers(ForAnnotators):
    @operation(answer=None)
    def post(self) -> None:
        """Make your labels final on the sentences that you share with others.

        A lead who annotates does this before reading agreement, sentences or exports.
        """
        blindness.make_final(self.coder.study, self.user)
