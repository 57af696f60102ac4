"""The wording of scores, for templates."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from django import template

from biasapp import wording
from biasapp.methods.specification import without_years

register = template.Library()
for function in (
    wording.band_side,
    wording.imbalance_in_words,
    wording.is_change_untested,
    wording.left_out_in_words,
    wording.p_in_words,
    wording.p_relation,
    wording.phrase_in_words,
    wording.repeat_in_words,
    wording.score,
    wording.significance,
    wording.span,
    wording.vectors_in_words,
    without_years,
):
    register.filter(function)


@register.filter
def beside(first: Iterable[Any], second: Iterable[Any]) -> list[tuple[Any, Any]]:
    return list(zip(first, second, strict=True))


@register.filter
def pairs(mapping: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """For users' words as keys: in a template, `.items` would find the word "items" first."""
    return list(mapping.items())


@register.simple_tag
def query(**parameters: object) -> str:
    """Unlike `querystring`, it keeps nothing of the current address."""
    return f"?{urlencode(parameters)}"
