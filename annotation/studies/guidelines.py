"""A study's guidelines, which the lead writes in Markdown."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotation.methods.schemes import SIX_LEVEL, Scheme


def built_in_guidelines(scheme: Scheme) -> str:
    context = {"scheme": scheme, "is_six": scheme.name == SIX_LEVEL.name, "is_sentiment": scheme.is_built_in}
    return render_to_string("annotation/guidelines.md", context).strip() + "\n"


def as_html(markdown: str) -> SafeString:
    """HTML in the text is shown as text, and markdown-it drops javascript: links."""
    html = MarkdownIt("js-default", {"html": False}).render(markdown)
    return mark_safe(html.replace("<table>", '<table tabindex="0">'))  # a wide one scrolls, also by keyboard
