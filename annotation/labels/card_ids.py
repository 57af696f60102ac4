"""The ids that annotators see. A row's own id would give away check items, which are added after the rest."""

from hashlib import blake2b

from django.shortcuts import get_object_or_404

from annotation.models import Assignment, Coder, Study

HALF_BITS = 26
# Card ids lie between this and 2**53, the last whole number that JavaScript holds exactly.
FIRST_CARD_ID = 2 ** (2 * HALF_BITS)
ROUNDS = range(4)


def card_id(assignment: Assignment) -> int:
    return FIRST_CARD_ID + _permuted(assignment.pk, assignment.coder.study, ROUNDS)


def find_assignment(coder: Coder, wanted: int) -> Assignment:
    """The seat's assignment with this card id, even if it was withdrawn."""
    own = Assignment.with_withdrawn.filter(coder=coder)
    if FIRST_CARD_ID <= wanted < 2 * FIRST_CARD_ID:
        found = get_object_or_404(own, pk=_permuted(wanted - FIRST_CARD_ID, coder.study, ROUNDS[::-1]))
    else:
        found = get_object_or_404(own, pk=wanted, pk__lte=coder.study.last_plain_card_id)
    found.coder = coder
    return found


def _permuted(number: int, study: Study, rounds: range) -> int:
    """A Feistel network, so the same rounds in reverse order undo it."""
    left, right = divmod(number, 2**HALF_BITS)
    for round_ in rounds:
        digest = blake2b(f"{round_} {right}".encode(), key=study.card_key.encode(), digest_size=4).digest()
        left, right = right, left ^ int.from_bytes(digest, "big") % 2**HALF_BITS
    return right * 2**HALF_BITS + left
