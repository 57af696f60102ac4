"""A form that arrives after its session has expired is held, so that its author can sign in and send it again.

It is held in the answering page and not on the server. So a stranger can store nothing, and the next person at a
shared computer does not get it with the session.
"""

from dataclasses import asdict, dataclass
from typing import Any, Self

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import LoginView
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views import csrf

from parlascope.submissions.fields import AUTHOR_FIELD, CSRF_FIELD, VISIT_FIELD, is_ordinary_form


@dataclass(frozen=True)
class HeldForm:
    path: str
    author: str  # empty without JavaScript
    fields: list[tuple[str, str]]
    files: dict[str, list[str]]  # only their names: a page cannot fill a file field

    @classmethod
    def of(cls, request: HttpRequest) -> Self | None:
        """The form that this request sends, or that it carries through signing in."""
        if "held_form" in request.POST:
            try:
                return cls(**signing.loads(request.POST["held_form"], salt=__name__))
            except signing.BadSignature:
                return None
        if not is_ordinary_form(request) or request.path == reverse("accounts:logout"):
            return None
        names = [name for name in request.POST if name not in (CSRF_FIELD, VISIT_FIELD, AUTHOR_FIELD)]
        return cls(
            path=request.get_full_path(),
            author=request.POST.get(AUTHOR_FIELD, ""),
            fields=[(name, value) for name in names for value in request.POST.getlist(name)],
            files={name: [str(file) for file in request.FILES.getlist(name)] for name in request.FILES},
        )

    def signed(self) -> str:
        return signing.dumps(asdict(self), salt=__name__, compress=True)


class HoldingLoginMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        """The CSRF check has passed by now, so the form is from one of our pages."""
        if held := HeldForm.of(request):
            return _page(request, held, status=403)
        return super().handle_no_permission(request, view_func)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in changes the CSRF token, which outdates the forms in every other tab."""
    if _is_from_own_page(request) and (held := HeldForm.of(request)):
        return _page(request, held, status=403)
    return csrf.csrf_failure(request, reason)


class SignInView(LoginView):
    """The usual page, which also carries a held form through signing in."""

    template_name = "accounts/login.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (held := HeldForm.of(request)):
            return super().post(request, *args, **kwargs)
        form = self.get_form()
        if not form.is_valid():
            return _page(request, held, form)
        login(request, form.get_user())
        return _page(request, held)


def _is_from_own_page(request: HttpRequest) -> bool:
    """Browsers set these headers themselves, so another site cannot forge them."""
    source = request.headers.get("Origin") or request.headers.get("Referer", "")
    origins = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    return any(f"{source}/".startswith(f"{origin}/") for origin in origins)


def _page(
    request: HttpRequest, held: HeldForm, form: AuthenticationForm | None = None, status: int = 200
) -> HttpResponse:
    context = {
        "held": held,
        "form": form or AuthenticationForm(request, initial={"username": held.author}),
        "is_other_user": request.user.is_authenticated and held.author not in ("", request.user.get_username()),
    }
    return render(request, "submissions/held.html", context, status=status)
