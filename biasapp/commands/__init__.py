"""`parlascope bias`."""

from biasapp.commands import exploring, own_vectors, running, specifications
from parlascope.console import command_group

app = command_group()
for module in (running, exploring, own_vectors, specifications):
    app.add_typer(module.app)
