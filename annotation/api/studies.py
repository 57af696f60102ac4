"""A study's standing, settings, seats and rounds."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.access import deleted_study
from annotation.api.access import ForLeads
from annotation.api.items import KnownSentence
from annotation.models import Coder, Round, Study
from annotation.sampling import later_rounds
from annotation.studies import assignments, known_answers, services
from parlascope.accounts.invitations import link_to
from parlascope.accounts.models import Role, User
from parlascope.api.endpoints import Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Link, Paged, Reference, seed, several, upload
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs.api import STARTED
from parlascope.jobs.models import Job
from parlascope.jobs.services import enqueue
from parlascope.ui.uploads import upload_folder


class StudyRow(serializers.ModelSerializer):
    leads = serializers.SlugRelatedField("username", many=True, read_only=True)

    class Meta:
        model = Study
        fields = ["id", "name", "is_invented", "reconciles_soft", "leads", "created_at", "deleted_at"]


class Seat(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)
    is_invited = serializers.BooleanField(help_text="A link to the seat still works.")

    class Meta:
        model = Coder
        fields = ["number", "user", "is_invited", "imported_column"]


class RoundRow(serializers.ModelSerializer):
    class Meta:
        model = Round
        fields = ["id", "name", "kind", "purpose", "overlap", "deleted_at"]


class StudyFilter(Paged):
    deleted = serializers.BooleanField(default=False)


class Settings(Input):
    guidelines = serializers.CharField(required=False, trim_whitespace=False, help_text="In Markdown.")
    reconciles_soft = serializers.BooleanField(required=False, allow_null=True)
    leads = serializers.ListField(child=serializers.CharField(), required=False, help_text="Their usernames.")
    polarity = serializers.DictField(
        child=serializers.FloatField(),
        required=False,
        help_text="For a scheme of your own: each label's sentiment from -1 to +1, or {} if they have none.",
    )

    def validate_leads(self, names: list[str]) -> list[User]:
        researchers = {user.username: user for user in User.objects.exclude(role=Role.ANNOTATOR)}
        if unknown := set(names) - set(researchers):
            raise serializers.ValidationError(f"No researcher is called “{min(unknown)}”.")
        return [researchers[name] for name in names]


class Confirmation(Input):
    confirmation = serializers.CharField(help_text="The name of what is deleted.")


class Takers(Input):
    seats = several(serializers.IntegerField(), required=True, help_text="Those who take the work.")


class Team(Input):
    seats = several(
        serializers.IntegerField(),
        help_text="Those who share the round. By default all but empty ones that have imported labels.",
    )
    overlap = serializers.IntegerField(default=None, allow_null=True, help_text="Labels for each sentence.")


class LaterRound(Team):
    size = serializers.IntegerField()


class NewRound(LaterRound):
    validate_on = Reference(
        Corpus.objects.visible_to, required=False, help_text="The corpus that a validation round is drawn from."
    )
    seed = seed()


class KnownAnswerFile(Input):
    kind = serializers.ChoiceField([Round.Kind.PRACTICE.value, Round.Kind.CHECK.value])
    file = upload(help_text="A table with the columns text and label, and if you like explanation, before and after.")


class Studies(Endpoint):
    @operation(StudyFilter, PageOf(StudyRow))
    def get(self, typed: Typed) -> QuerySet[Study]:
        """The studies that you lead."""
        studies = Study.objects.deleted() if typed["deleted"] else Study.objects.live()
        return studies.led_by(self.user).prefetch_related("leads")


class OneStudy(ForLeads):
    @operation()
    def get(self) -> dict[str, Any]:
        """Where a study stands: its rounds, its seats, and how much is labelled.

        `open_disagreements` is null while you can still change a label that somebody else has given too.
        """
        standing, sample = services.standing(self.study, self.user), self.study.first_sample()
        return {
            **StudyRow(self.study).data,
            **{name: getattr(standing, name) for name in ("items", "labelled", "total", "open_disagreements")},
            "flagged": standing.flagged,
            "rounds": [{**RoundRow(row.pop("round")).data, **row} for row in standing.rounds],
            "seats": [{**Seat(row.pop("coder")).data, **row} for row in standing.seats],
            "scheme": self.study.scheme.described(),
            "seed": self.study.seed,
            "imported_from": self.study.imported_from,
            "funnel": sample and sample.funnel,
        }

    @operation(Settings, StudyRow)
    def patch(self, typed: Typed) -> Study:
        """Change a study's guidelines, leads or polarity, or whether soft disagreements are reconciled."""
        services.change_settings(self.study, self.user, **typed)
        return self.study

    @operation(Confirmation, None)
    def delete(self, typed: Typed) -> None:
        """Delete a study. It can be restored."""
        services.delete_study(self.study, typed["confirmation"])


class StudyRestoration(Endpoint):
    def find(self) -> None:
        self.study = deleted_study(self.user, self.kwargs["study_id"])

    @operation(answer=StudyRow)
    def post(self) -> Study:
        """Restore a deleted study."""
        return services.restore_study(self.study)


class Seats(ForLeads):
    @operation(answer=Seat, status=201)
    def post(self) -> Coder:
        """Add an empty seat. Change a round, or move work, to give it sentences."""
        return assignments.add_coder(self.study)


class OfSeat(ForLeads):
    def find(self) -> None:
        super().find()
        self.coder = get_object_or_404(self.study.coders, number=self.kwargs["number"])


class SeatInvitation(OfSeat):
    @operation(answer=Link, status=201)
    def post(self) -> dict[str, str]:
        """A link that gives an empty seat to whoever opens it. It replaces any earlier one."""
        return {"link": link_to(services.invite_to_seat(self.coder, self.user), self.request)}


class SeatHolder(OfSeat):
    @operation(answer=None)
    def put(self) -> None:
        """Take an empty seat yourself."""
        services.take_seat(self.coder, self.user)

    @operation(answer=None)
    def delete(self) -> None:
        """Free a seat whose annotator has not begun."""
        services.free_seat(self.coder)


class MovedWork(OfSeat):
    @operation(Takers)
    def post(self, typed: Typed) -> dict[str, int]:
        """Move a seat's unlabelled sentences. Those that every taker has already are `kept`."""
        takers, _ = services.team_of(self.study, typed["seats"], None)
        if self.coder in takers:
            raise UserError(f"The work of {self.coder} can move only to other seats.")
        return dict(zip(("moved", "kept"), assignments.move_work(self.coder, takers), strict=True))


class Rounds(ForLeads):
    @operation(NewRound, **STARTED)
    def post(self, typed: Typed) -> Job:
        """Add more sentences to train on, drawn as the first were, or with `validate_on` a validation round."""
        team = services.team_of(self.study, typed["seats"], typed["overlap"])
        if corpus := typed.get("validate_on"):
            order = later_rounds.order_validation_round(self.study, corpus.current, typed["size"], typed["seed"], *team)
        else:
            order = later_rounds.order_further_round(self.study, typed["size"], *team)
        return enqueue(order, self.user)


class OneRound(ForLeads):
    @operation(Team, RoundRow)
    def put(self, typed: Typed) -> Round:
        """Share a round's unlabelled sentences out afresh. By default its overlap stays."""
        round_ = get_object_or_404(self.study.main_rounds(), pk=self.kwargs["round_id"])
        overlap = round_.overlap if typed["overlap"] is None else typed["overlap"]
        assignments.replan_round(round_, *services.team_of(self.study, typed["seats"], overlap))
        return round_


class KnownAnswers(ForLeads):
    @operation(Paged, PageOf())
    def get(self, _: Typed) -> list[dict[str, Any]]:
        """The practice rounds and check items, with how each annotator did."""
        return [
            {**RoundRow(round_).data, "results": results, "sentences": KnownSentence(items, many=True).data}
            for round_, results, items in known_answers.overview(self.study, self.user)
        ]

    @operation(KnownAnswerFile, RoundRow, 201)
    def post(self, typed: Typed) -> Round:
        """Add a practice round, which comes first, or check items, which are mixed into the queue."""
        with upload_folder() as uploads:
            return known_answers.add_known_answers(self.study, typed["kind"], uploads.save([typed["file"]])[0])


class OfKnownAnswers(ForLeads):
    def find(self) -> None:
        super().find()
        self.round = get_object_or_404(self.study.known_rounds(), pk=self.kwargs["round_id"])


class KnownRound(OfKnownAnswers):
    @operation(Confirmation, None)
    def delete(self, typed: Typed) -> None:
        """Take a practice round or check items out of every queue. They can be restored."""
        services.require_typed(self.round.name, typed["confirmation"])
        known_answers.set_deleted(self.round, True)


class KnownRoundRestoration(OfKnownAnswers):
    @operation(answer=None)
    def post(self) -> None:
        """Put a deleted practice round or check items back."""
        known_answers.set_deleted(self.round, False)
