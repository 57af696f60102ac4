"""What somebody who annotates may not see yet, and what becomes final once they have."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Item, Study
from parlascope.accounts.models import User


def hidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Items that the viewer has still to label. A command has no viewer, and sees all."""
    seat = study.coders.filter(user=viewer).first() if viewer else None
    if seat is None:
        return Item.objects.none()
    return study.items.filter(pk__in=Assignment.objects.filter(coder=seat, label=None).values("item"))


def hidden_count(study: Study, viewer: User | None) -> int:
    return hidden_items(study, viewer).filter(answer=None).count()


def unhidden_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """Every page and export that shows labels, strata or speakers starts from these."""
    return study.items.exclude(pk__in=hidden_items(study, viewer).values("pk"))


def visible_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """The same without practice and check items."""
    return unhidden_items(study, viewer) & study.main_items()


def unsealed_labels(viewer: User | None, items: QuerySet[Item]) -> QuerySet[Assignment]:
    """The viewer's own labels that could still be brought into line with somebody else's."""
    if not (viewer and viewer.seats.exists()):
        return Assignment.objects.none()
    own = Assignment.objects.filter(coder__user=viewer, item__in=items, label__isnull=False, is_sealed=False)
    others = Assignment.objects.filter(item=OuterRef("item"), label__isnull=False).exclude(pk=OuterRef("pk"))
    return own.filter(Exists(others))


def seal_own_labels(viewer: User | None, shown: QuerySet[Item]) -> None:
    """Call this before showing items' labels, or a count that tells of them."""
    if (unsealed := unsealed_labels(viewer, shown)).exists():  # an UPDATE alone would make every reader a writer
        unsealed.update(is_sealed=True)


def sealed_items(study: Study, viewer: User | None) -> QuerySet[Item]:
    """The visible items, for a page or an export that tells of the labels of all of them."""
    seal_own_labels(viewer, items := visible_items(study, viewer))
    return items
