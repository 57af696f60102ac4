"""Run a study: its seats, its schemes, where it stands, and deleting it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, Q
from django.urls import reverse
from django.utils import timezone

from annotation.access import is_lead
from annotation.labels import answers, reconciliation
from annotation.labels.blindness import may_count_disagreements
from annotation.methods.schemes import BUILT_IN, Scheme
from annotation.models import Assignment, Coder, CustomScheme, Item, Revision, Round, Study
from parlascope.accounts import invitations
from parlascope.accounts.models import Invitation, Role, User
from parlascope.errors import UserError, listing
from parlascope.names import MAX_NAME_LENGTH

SEAT = "seat"
USUAL_OVERLAP = 2
ABSENT_AFTER = timedelta(days=7)


def schemes() -> dict[str, Scheme]:
    return BUILT_IN | {saved.name: Scheme.from_json(saved.definition) for saved in CustomScheme.objects.all()}


def find_scheme(name: str) -> Scheme:
    if name not in schemes():
        raise UserError(f"There is no scheme named “{name}”. Known names: {listing(schemes())}.")
    return schemes()[name]


def save_scheme(scheme: Scheme) -> None:
    if scheme.name in schemes():
        raise UserError("A scheme has this name already.")
    CustomScheme.objects.create(name=scheme.name, definition=scheme.to_json())


@transaction.atomic
def change_settings(
    study: Study,
    user: User,
    guidelines: str | None = None,
    reconciles_soft: bool | None = None,
    leads: Iterable[User] | None = None,
    polarity: Mapping[str, float | None] | None = None,
) -> None:
    """What is None stays as it is. `polarity` is that of each label, or empty if the labels have none."""
    if polarity is not None:
        for label in polarity:
            study.scheme.require(label)
        corrected = study.scheme.with_polarity([polarity.get(label) for label in study.scheme.names])
        if corrected != study.scheme:
            study.scheme, study.scheme_definition = corrected, corrected.to_json()
            # A saved scheme is never renamed or removed, so its name identifies it.
            CustomScheme.objects.filter(name=corrected.name).update(definition=corrected.to_json())
    study.guidelines = study.guidelines if guidelines is None else guidelines
    study.reconciles_soft = study.reconciles_soft if reconciles_soft is None else reconciles_soft
    study.save(update_fields=["guidelines", "reconciles_soft", "scheme_definition"])
    if leads is not None:
        study.leads.set(leads if user.is_admin else [*leads, user])  # nobody locks themselves out
        for link in Invitation.objects.filter(seat__study=study, accepted_by=None):
            if not _is_from_lead(link):
                link.delete()


def work_of(user: User) -> list[dict[str, Any]]:
    return [
        {
            "study": coder.study,
            "coder": coder,
            "to_reconcile": reconciliation.open_count(user, coder.study),
            **answers.progress(coder),
        }
        for coder in user.seats.filter(study__in=Study.objects.live()).select_related("study")
    ]


def team_of(study: Study, numbers: list[int] | None, overlap: int | None) -> tuple[list[Coder], int]:
    """Who labels a round, and how many of them label each sentence."""
    seats = {coder.number: coder for coder in study.coders.all()}
    if unknown := set(numbers or []) - set(seats):
        raise UserError(f"“{study}” has no annotator {min(unknown)}. Its seats are 1 to {len(seats)}.")
    coders = [coder for number, coder in seats.items() if number in numbers] if numbers else list(study.usual_team())
    if not coders:
        raise UserError(
            f"The seats of “{study}” hold imported labels. Add annotators to it, or name seats whose people go on."
        )
    return coders, min(USUAL_OVERLAP, len(coders)) if overlap is None else overlap


@transaction.atomic
def invite_to_seat(coder: Coder, lead: User | None) -> str:
    """The path of a link that gives this seat to whoever opens it. It replaces any earlier link."""
    _require_free(coder)
    _revoke_invitation(coder)
    coder.invitation, token = invitations.invite(SEAT, Role.ANNOTATOR, lead)
    coder.save()
    return reverse("annotation:join", args=[token])


def take_invited_seat(invitation: Invitation, user: User) -> None:
    if not _is_from_lead(invitation):
        raise UserError("The person who made this link no longer leads the study. Ask for a new one.")
    take_seat(invitation.seat, user)


@transaction.atomic
def take_seat(coder: Coder, user: User) -> None:
    coder = Coder.objects.select_for_update().get(pk=coder.pk)
    _require_free(coder)
    if held := coder.study.coders.filter(user=user).first():
        raise UserError(f"{user} is {held} in this study already, and each seat needs a different person.")
    _revoke_invitation(coder)
    coder.user, coder.invitation = user, None
    coder.save()


@transaction.atomic
def free_seat(coder: Coder) -> None:
    if Revision.objects.filter(assignment__coder=coder, user__isnull=False).exists():
        raise UserError(
            f"{coder} has begun, and a seat's labels must be one person's. Move the rest of the work instead."
        )
    coder.user = None
    coder.save()


def delete_study(study: Study, typed_name: str) -> None:
    """Nothing is removed: the study leaves every list and queue until it is restored."""
    require_typed(study.name, typed_name)
    study.deleted_at = timezone.now()
    study.save()


def restore_study(study: Study) -> Study:
    if Study.objects.live().filter(name=study.name).exists():
        suffix = f" (restored {study.pk})"
        study.name = study.name[: MAX_NAME_LENGTH - len(suffix)] + suffix
    study.deleted_at = None
    study.save()
    return study


def require_typed(name: str, typed: str) -> None:
    if " ".join(typed.split()) != " ".join(name.split()):
        raise UserError(f"Nothing was deleted. To confirm, type “{name}” exactly.")


@dataclass
class Standing:
    """Where a study stands, as far as a lead who is still labelling may see it."""

    rounds: list[dict[str, Any]]
    seats: list[dict[str, Any]]
    open_disagreements: int | None  # None while it would tell the viewer of others' labels
    flagged: int

    @property
    def items(self) -> int:
        return sum(row["items"] for row in self.rounds)

    @property
    def first_items(self) -> int:
        return sum(row["items"] for row in self.rounds if row["round"].purpose == Round.Purpose.SAMPLE)

    @property
    def labelled(self) -> int:
        return sum(seat["labelled"] for seat in self.seats)

    @property
    def total(self) -> int:
        return sum(seat["total"] for seat in self.seats)

    @property
    def skipped(self) -> int:
        return sum(seat["skipped"] for seat in self.seats)

    @property
    def is_answered(self) -> bool:
        return self.labelled + self.skipped == self.total

    @property
    def empty_seats(self) -> list[dict[str, Any]]:
        return [seat for seat in self.seats if seat["left"] and not seat["coder"].user]


def standing(study: Study, viewer: User | None = None) -> Standing:
    # A query for each seat and round needs neither the items' rows nor a sort: three times faster on a large study.
    known = Item.objects.filter(round__in=study.known_rounds())
    counts: dict[str, Any] = {"total": Count("pk"), "labelled": Count("label")}
    seats = []
    for coder in study.coders.select_related("user"):
        seat = coder.assignments.exclude(item__in=known).aggregate(
            **counts, skipped=Count("pk", Q(is_skipped=True)), last=Max("labelled_at")
        )
        left = seat["total"] - seat["labelled"]
        unseen = left - seat["skipped"]
        is_absent = bool(unseen and seat["last"] and seat["last"] < timezone.now() - ABSENT_AFTER)
        seats.append(seat | {"coder": coder, "left": left, "unseen": unseen, "is_absent": is_absent})
    rounds = [
        {"round": round_, "items": round_.items.count()}
        | Assignment.objects.filter(item__round=round_).aggregate(**counts)
        for round_ in study.main_rounds()
    ]
    flagged = Assignment.with_withdrawn.filter(coder__study=study).exclude(comment="").exclude(item__in=known)
    still_open = study.open_disagreements().count() if may_count_disagreements(study, viewer) else None
    return Standing(rounds, seats, still_open, flagged.count())


def _require_free(coder: Coder) -> None:
    if coder.user:
        raise UserError(f"The seat of {coder} is taken by {coder.user}.")


def _is_from_lead(invitation: Invitation) -> bool:
    """A command's link has no creator."""
    return invitation.created_by is None or is_lead(invitation.created_by, invitation.seat.study)


def _revoke_invitation(coder: Coder) -> None:
    Invitation.objects.filter(seat=coder, accepted_by=None).delete()
