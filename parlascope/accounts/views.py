from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView, PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from parlascope.accounts import invitations, tokens
from parlascope.accounts.access import SignedInRequest, admins_only
from parlascope.accounts.forms import AccessForm, InviteForm, NewAccountForm, TokenForm
from parlascope.accounts.models import Invitation, Role, User
from parlascope.forms import errors_as_messages
from parlascope.submissions.secret_pages import SecretPage


@method_decorator(login_not_required, name="dispatch")
class JoinView(View):
    """Accept an invitation with a new account, or with the one that is signed in."""

    purpose = invitations.ACCOUNT

    def heading(self, invitation: Invitation) -> str:
        return "Create the first admin" if self.purpose == invitations.FIRST_ADMIN else "Join Parlascope"

    def welcome(self, invitation: Invitation, user: User) -> str:
        """Runs in the transaction that spends the link, and names the page to go to."""
        return "home"

    def get(self, request: HttpRequest, token: str) -> HttpResponse:
        invitation = invitations.find_open(self.purpose, token)
        if invitation is None:
            return render(request, "accounts/link_spent.html", status=410)
        form = NewAccountForm(request.POST if request.method == "POST" else None)
        if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
            with errors_as_messages(request):
                return self._join(request, invitation, form)
        return render(request, "accounts/join.html", {"form": form, "heading": self.heading(invitation)})

    post = get

    def _join(self, request: HttpRequest, invitation: Invitation, form: NewAccountForm) -> HttpResponse:
        # Hashing a password is slow on purpose, so it happens before the database is locked.
        user = request.user if request.user.is_authenticated else form.save(commit=False)
        with transaction.atomic():
            user.save()
            invitations.accept(invitation, user)
            destination = self.welcome(invitation, user)
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect(destination)


@login_not_required
def sign_out(request: HttpRequest) -> HttpResponseBase:
    """Somebody whose login has expired must not be sent back here after signing in."""
    return LogoutView.as_view()(request) if request.user.is_authenticated else redirect("accounts:login")


class ChangeView(SuccessMessageMixin, PasswordChangeView):
    template_name, success_url = "accounts/password.html", reverse_lazy("home")
    success_message = "Your password is changed."


class ResetView(PasswordResetConfirmView):
    template_name, success_url = "accounts/reset.html", reverse_lazy("home")
    post_reset_login, post_reset_login_backend = True, "django.contrib.auth.backends.ModelBackend"

    def form_valid(self, form: Any) -> HttpResponse:
        """Whoever had the old password may have made a token with it."""
        tokens.revoke(form.user, form.user.api_tokens.all())
        return super().form_valid(form)


def show_link(request: HttpRequest, path: str, back: str, **context: Any) -> HttpResponse:
    """The one time that an invitation's link can be seen."""
    link = invitations.link_to(path, request)
    is_local = urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1")
    context = {"link": link, "is_local": is_local, "back": back, "days": invitations.LIFETIME.days} | context
    notice = "The link was already made, and is not shown again. If you did not copy it, make a new one."
    return SecretPage(render_to_string("accounts/link.html", context, request), back, notice)


@admins_only
def people(request: SignedInRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        role = form.cleaned_data["role"]
        path = invitations.account_path(role, request.user)
        return show_link(request, path, heading=f"Invitation for a new {role}", back=request.path)
    context = {"form": form, "people": User.objects.order_by("username"), "roles": Role.choices}
    return render(request, "accounts/people.html", context)


@require_POST
@admins_only
def change_access(request: SignedInRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User.objects.managed_by(request.user), pk=user_id)
    if "reset" in request.POST:
        path, days = invitations.password_reset_path(person), settings.PASSWORD_RESET_TIMEOUT // 86_400
        return show_link(
            request, path, heading=f"New password for {person}", back=reverse("accounts:people"), days=days
        )
    form = AccessForm(request.POST, instance=person)
    if form.is_valid():
        form.save()
        messages.success(request, f"Saved the access of {person}.")
    return redirect("accounts:people")


@never_cache
def api_tokens(request: SignedInRequest) -> HttpResponse:
    own = request.user.api_tokens.all()
    if (revoked := request.POST.get("revoke")) is not None:
        tokens.revoke(request.user, own.filter(pk__in=[each.pk for each in own if str(each.pk) == revoked]))
        return redirect("accounts:tokens")
    form = TokenForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/tokens.html", {"form": form, "tokens": own})
    token = tokens.issue(request.user, form.cleaned_data["name"])
    page = render_to_string("accounts/tokens.html", {"form": TokenForm(), "token": token, "tokens": own}, request)
    notice = "The token was already made, and is not shown again. If you did not copy it, revoke it and make another."
    return SecretPage(page, request.path, notice)
