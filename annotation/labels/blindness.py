"""What somebody who annotates may not see yet.

Reading changes nothing. Anything that reveals others' labels is refused until the viewer's own are final.
"""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Coder, Item, Study
from parlascope.accounts.models import User
from parlascope.errors import UserError


class AnswersNotFinalError(UserError):
    def __init__(self, study: Study) -> None:
        super().__init__(
            f"This reveals other annotators' labels, and you can still change your own in “{study}”. Make yours final "
            f"first, on the study's Agreement page or with POST /api/studies/{study.pk}/final-answers/."
        )


def hidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Items that the viewer can still label, skipped ones included. A command has no viewer, and sees all."""
    if not (seat := _seat(study, viewer)):
        return Item.objects.none()
    return study.items.filter(pk__in=seat.assignments.filter(label=None, is_sealed=False).values("item"))


def hidden_count(study: Study, viewer: User | None) -> int:
    return hidden_items(study, viewer).filter(answer=None).count()


def unhidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Every page and export that shows labels, strata or speakers starts from these."""
    return study.items.exclude(pk__in=hidden_items(study, viewer).values("pk"))


def visible_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """The same without practice and check items."""
    return unhidden_items(study, viewer) & study.main_items()


def comparable_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """The visible items, for a page or an export that reveals the labels of all of them."""
    require_final(study, viewer)
    return visible_items(study, viewer)


def require_final(study: Study, viewer: User | None, shown: QuerySet[Item] | None = None) -> None:
    """Call this before showing items' labels, or a count that depends on them. By default all items are shown."""
    changeable = _changeable_labels(study, viewer)
    if (changeable if shown is None else changeable.filter(item__in=shown)).exists():
        raise AnswersNotFinalError(study)


def may_count_disagreements(study: Study, viewer: User | None) -> bool:
    """Somebody who can still change a label could watch the count to find another annotator's."""
    return not _changeable_labels(study, viewer).exists()


def make_final(study: Study, user: User) -> None:
    """Seal the user's labels of shared items, even where the others have not answered yet. Skips stay open."""
    own = Assignment.objects.filter(coder__study=study, coder__user=user, label__isnull=False, is_sealed=False)
    own.filter(Exists(_others())).update(is_sealed=True)


def has_other_label() -> Exists:
    """A condition on assignments."""
    return Exists(_others().filter(label__isnull=False))


def _seat(study: Study, viewer: User | None) -> Coder | None:
    return study.coders.filter(user=viewer).first() if viewer else None


def _others() -> QuerySet[Assignment]:
    return Assignment.objects.filter(item=OuterRef("item")).exclude(pk=OuterRef("pk"))


def _changeable_labels(study: Study, viewer: User | None) -> QuerySet[Assignment]:
    """The viewer's own labels that could still be changed to match somebody else's label."""
    if not (seat := _seat(study, viewer)):
        return Assignment.objects.none()
    return seat.assignments.filter(
        has_other_label(), label__isnull=False, is_sealed=False, item__is_locked=False, item__answer=None
    )
