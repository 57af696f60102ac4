"""Accounts. No token makes another, so that revoking one leaves no copy of it."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from parlascope.accounts import invitations, people, tokens
from parlascope.accounts.models import ApiToken, Invitation, Role, User
from parlascope.api.endpoints import Endpoint, PageOf, Typed, operation
from parlascope.api.fields import Input, Link, Paged


class Account(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "role", "is_active"]


class Token(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "used_at"]


class OpenLink(serializers.ModelSerializer):
    description = serializers.CharField()

    class Meta:
        model = Invitation
        fields = ["id", "purpose", "description", "password_of", "created_by", "created_with", "expires_at"]


class Access(Input):
    role = serializers.ChoiceField(Role.choices, required=False)
    is_active = serializers.BooleanField(required=False, allow_null=True)


class NewInvitation(Input):
    role = serializers.ChoiceField(Role.choices)


class Me(Endpoint):
    least_role = Role.ANNOTATOR

    @operation(answer=Account)
    def get(self) -> User:
        """Your own account."""
        return self.user


class Tokens(Endpoint):
    least_role = Role.ANNOTATOR

    @operation(Paged, PageOf(Token))
    def get(self, _: Typed) -> QuerySet[ApiToken]:
        """Your tokens."""
        return self.user.api_tokens.all()


class OneToken(Endpoint):
    least_role = Role.ANNOTATOR

    def find(self) -> None:
        self.token = get_object_or_404(self.user.api_tokens, pk=self.kwargs["token_id"])

    @operation(answer=None)
    def delete(self) -> None:
        """Revoke one of your tokens, and withdraw the open links that it made."""
        tokens.revoke(ApiToken.objects.filter(pk=self.token.pk))


class People(Endpoint):
    least_role = Role.ADMIN

    @operation(Paged, PageOf(Account))
    def get(self, _: Typed) -> QuerySet[User]:
        """Everybody's account. For admins."""
        return User.objects.order_by("username")

    @operation(NewInvitation, Link, 201)
    def post(self, typed: Typed) -> dict[str, str]:
        """Invite somebody to make an account. For admins."""
        return {"link": invitations.link_to(invitations.account_path(typed["role"], self.user), self.request)}


class OfPerson(Endpoint):
    least_role = Role.ADMIN

    def find(self) -> None:
        self.person = get_object_or_404(User.objects.managed_by(self.user), pk=self.kwargs["user_id"])


class Person(OfPerson):
    @operation(Access, Account)
    def patch(self, typed: Typed) -> User:
        """Change somebody else's role, or shut them out. For admins.

        Shutting somebody out ends their sessions, tokens and links for good. A lower role ends the links that it
        could not make.
        """
        return people.change_access(self.person, **typed)


class PasswordLink(OfPerson):
    @operation(answer=Link, status=201)
    def post(self) -> dict[str, str]:
        """A link with which somebody sets a new password. It replaces their earlier one. For admins."""
        return {"link": invitations.link_to(invitations.password_reset_path(self.person, self.user), self.request)}


class OpenLinks(Endpoint):
    least_role = Role.ADMIN

    @operation(Paged, PageOf(OpenLink))
    def get(self, _: Typed) -> QuerySet[Invitation]:
        """The invitations and password links that still work. For admins."""
        return invitations.open_links()


class OneOpenLink(Endpoint):
    least_role = Role.ADMIN

    def find(self) -> None:
        self.link = get_object_or_404(invitations.open_links(), pk=self.kwargs["link_id"])

    @operation(answer=None)
    def delete(self) -> None:
        """Withdraw an invitation or a password link. For admins."""
        self.link.delete()
