"""What a page's form sends."""

from django.http import HttpRequest

CSRF_FIELD = "csrfmiddlewaretoken"
# site.js adds these: a random name for each time that a page is shown, and who was signed in on that page.
VISIT_FIELD, AUTHOR_FIELD = "page_visit", "page_user"


def is_ordinary_form(request: HttpRequest) -> bool:
    """Whether this is a page's form without a password, which must never be stored, hashed fast or shown."""
    return (
        request.method == "POST" and CSRF_FIELD in request.POST and not any("password" in name for name in request.POST)
    )
