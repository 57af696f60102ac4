"""Accounts. A token cannot create another token, so revoking one really ends its access."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from parlascope.accounts import invitations, people, tokens
from parlascope.accounts.models import ApiToken, Invitation, Role, User
from parlascope.accounts.requests import AccessRequest, RoleRequest
from parlascope.api.endpoints import Endpoint, Link, PageOf, operation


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


class Me(Endpoint):
    min_role = Role.ANNOTATOR

    @operation(answer=Account)
    def get(self) -> User:
        """Your own account."""
        return self.user


class Tokens(Endpoint):
    min_role = Role.ANNOTATOR

    @operation(answer=PageOf(Token))
    def get(self) -> QuerySet[ApiToken]:
        """Your tokens."""
        return self.user.api_tokens.all()


class OneToken(Endpoint):
    min_role = Role.ANNOTATOR

    def find(self) -> None:
        self.token = get_object_or_404(self.user.api_tokens, pk=self.kwargs["token_id"])

    @operation(answer=None)
    def delete(self) -> None:
        """Revoke one of your tokens, and withdraw the open links that it created."""
        tokens.revoke(ApiToken.objects.filter(pk=self.token.pk))


class People(Endpoint):
    min_role = Role.ADMIN

    @operation(answer=PageOf(Account))
    def get(self) -> QuerySet[User]:
        """Everybody's account. For admins."""
        return User.objects.order_by("username")

    @operation(answer=Link, status=201)
    def post(self, wanted: RoleRequest) -> dict[str, str]:
        """Invite somebody to create an account. For admins."""
        return {"link": invitations.link_to(invitations.account_path(wanted.role, self.user), self.request)}


class PersonEndpoint(Endpoint):
    min_role = Role.ADMIN

    def find(self) -> None:
        self.person = get_object_or_404(User.objects.managed_by(self.user), pk=self.kwargs["user_id"])


class Person(PersonEndpoint):
    @operation(answer=Account)
    def patch(self, wanted: AccessRequest) -> User:
        """Change somebody else's role, or deactivate their account. For admins.

        Deactivating ends their sessions, tokens and links permanently. Lowering a role ends the links that the new
        role may not create.
        """
        return people.change_access(self.person, wanted)


class PasswordLink(PersonEndpoint):
    @operation(answer=Link, status=201)
    def post(self) -> dict[str, str]:
        """A link with which somebody sets a new password. It replaces their earlier one. For admins."""
        return {"link": invitations.link_to(invitations.password_reset_path(self.person, self.user), self.request)}


class OpenLinks(Endpoint):
    min_role = Role.ADMIN

    @operation(answer=PageOf(OpenLink))
    def get(self) -> QuerySet[Invitation]:
        """The invitations and password links that still work. For admins."""
        return invitations.open_links()


class OneOpenLink(Endpoint):
    min_role = Role.ADMIN

    def find(self) -> None:
        self.link = get_object_or_404(invitations.open_links(), pk=self.kwargs["link_id"])

    @operation(answer=None)
    def delete(self) -> None:
        """Withdraw an invitation or a password link. For admins."""
        self.link.delete()
