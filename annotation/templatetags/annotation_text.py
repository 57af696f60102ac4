"""Template filters for a study's texts."""

import re

from django import template

from annotation.studies.guidelines import as_html

register = template.Library()
register.filter("markdown", as_html)


@register.filter
def plain_markdown(text: str) -> str:
    """Users' text, safe to put into Markdown. An underscore inside a word means nothing there."""
    return re.sub(r"[\\`*<>|\[\]]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
