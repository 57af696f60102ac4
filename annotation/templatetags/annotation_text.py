"""Template filters for a study's texts."""

import json
import re

from django import template
from django.template.defaultfilters import floatformat

from annotation.methods.schemes import Scheme
from annotation.studies.guidelines import as_html

register = template.Library()
register.filter("markdown", as_html)
register.filter("as_json", json.dumps)


@register.filter
def plain_markdown(text: str) -> str:
    """Users' text, safe to put into Markdown. An underscore inside a word means nothing there."""
    return re.sub(r"[\\`*<>|\[\]]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))


@register.filter
def title_in(label: str, scheme: Scheme) -> str:
    return scheme.titles.get(label, label)


@register.filter
def spelt_out(label: str, scheme: Scheme) -> str:
    """As in "Mixed, leaning negative (M_Negative)"."""
    return f"{scheme.titles[label]} ({label})" if label in scheme.titles else label


@register.filter
def with_interval(alpha: float, interval: tuple[float, float]) -> str:
    return "{} ({} to {})".format(*(floatformat(value, 3) for value in (alpha, *interval)))
