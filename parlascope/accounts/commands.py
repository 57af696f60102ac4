"""`parlascope user`."""

from typing import Annotated

import typer

from parlascope.accounts.invitations import account_path
from parlascope.accounts.models import Role, User
from parlascope.console import AsJson, command_group, print_records

Address = Annotated[str, typer.Option(help="The address at which people reach the web server.")]
DEFAULT_ADDRESS = "http://127.0.0.1:8000"

app = command_group()


@app.command()
def invite(
    role: Annotated[Role, typer.Option(help="What the new account may do.")] = Role.RESEARCHER,
    address: Address = DEFAULT_ADDRESS,
) -> None:
    """Print a link with which one person creates an account."""
    print(address.rstrip("/") + account_path(role, None))


@app.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the accounts."""
    print_records(list(User.objects.order_by("username").values("username", "role", "is_active")), as_json)
