"""Polarity is declared by a scheme, and never guessed from the names or the order of its labels."""

import json

import pytest

from annotation.methods.schemes import SIX_LEVEL, THREE_LEVEL, Label, Scheme, scheme_of_labels
from parlascope.errors import UserError


def own_scheme(names, groups=None):
    labels = [Label(name, str(key), "") for key, name in enumerate(names, 1)]
    return scheme_of_labels("own", labels, groups or [""] * len(names), has_sarcasm=False)


def reloaded(scheme, without=None):
    stored = json.loads(json.dumps(scheme.to_json()))
    stored.pop(without, None)
    return Scheme.from_json(stored)


def test_built_in_schemes_declare_polarity_only_for_levels_of_sentiment():
    assert {level: SIX_LEVEL.polarities(level) for level in SIX_LEVEL.levels} == {
        "six": [-1, -0.6, -0.2, 0.2, 0.6, 1],
        "three": [-1, 0, 1],
        "two": None,
        "polarity": [-1, 1],
        "subjectivity": None,
    }
    assert {level: THREE_LEVEL.polarities(level) for level in THREE_LEVEL.levels} == {"three": [-1, 0, 1], "two": None}


def test_an_own_scheme_has_polarity_only_once_it_is_declared():
    scheme = own_scheme(["Positive", "Negative", "Neutral"])
    assert scheme.polarities("labels") is None
    declared = reloaded(scheme.with_polarity([1, -1, 0]))
    assert declared.polarities("labels") == [1, -1, 0]
    assert declared.with_polarity([None] * 3) == scheme


@pytest.mark.parametrize("scheme", [SIX_LEVEL, THREE_LEVEL, own_scheme(["Negative", "Positive"])])
def test_a_scheme_that_was_stored_without_polarity_loads(scheme):
    assert reloaded(scheme, without="polarity") == scheme


@pytest.mark.parametrize(
    ("declared", "groups", "expected"),
    [
        ([1, 0.5, 0, -1], "PPON", [1, 0, -1]),
        ([-0.5, -0.5, 1, 1], "NNPP", [-0.5, 1]),
        ([-1, 0, 0.5, 1], "NOOO", None),
        ([-1, -0.6, -0.3, 1], "AABC", None),
        ([-1, 1, 0, 0], "SSOO", None),
    ],
)
def test_groups_have_polarity_only_where_it_follows_from_their_labels(declared, groups, expected):
    assert own_scheme(list("abcd"), list(groups)).with_polarity(declared).polarities("groups") == expected


@pytest.mark.parametrize(
    ("declared", "message"),
    [([1, None], "“b” has no polarity"), ([2, -1], "“a” is 2"), ([1, float("nan")], "“b” is nan"), ([1, 1], "same")],
)
def test_an_unusable_polarity_is_refused(declared, message):
    with pytest.raises(UserError, match=message):
        own_scheme(["a", "b"]).with_polarity(declared)
