"""`parlascope bias`."""

from biasapp.commands import exploring, running, specifications
from parlascope.console import command_group

app = command_group()
for module in (running, exploring, specifications):
    app.add_typer(module.app)
