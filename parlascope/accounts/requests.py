"""What can be asked of accounts."""

from typing import Annotated

from parlascope.accounts.models import Role
from parlascope.operations.requests import Field, Request

RoleName = Annotated[str, Field(choices=dict(Role.choices))]
InvitedRole = Annotated[RoleName, Field("What the new account may do.")]
TokenName = Annotated[str, Field("Such as “My notebook”.", label="What is it for?", max_length=100)]


class InvitationRequest(Request):
    role: InvitedRole = Role.RESEARCHER.value


class RoleRequest(Request):
    """A program has to name the role, since an invitation gives access."""

    role: InvitedRole


class AccessRequest(Request):
    """What is left out stays as it is."""

    role: RoleName = ""
    is_active: Annotated[bool | None, Field("Whether the person may sign in.")] = None


class TokenRequest(Request):
    name: TokenName
