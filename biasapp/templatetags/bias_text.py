"""The wording of scores, for templates."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

from django import template

from biasapp.results import texts
from biasapp.specifications.specification import without_years

register = template.Library()
for function in (
    texts.band_side,
    texts.imbalance_in_words,
    texts.is_change_untested,
    texts.left_out_in_words,
    texts.p_in_words,
    texts.p_relation,
    texts.phrase_in_words,
    texts.repeat_in_words,
    texts.score,
    texts.significance,
    texts.span,
    texts.vectors_in_words,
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
