"""Keep term lists under a name, and write them out."""

from pathlib import Path
from typing import Annotated

import typer

from biasapp.specifications.files import BUILT_IN, FORMATS, read_specification, specification_bytes
from biasapp.specifications.saved import all_specifications, save_specification, specification_for
from parlascope.safe_files import write_file
from parlascope.ui.console import AsJson, Output, command_group, extension_of, print_records

Spec = Annotated[str, typer.Option(help=f"{', '.join(BUILT_IN)}, a saved specification, or a JSON file or table.")]

app = command_group()


@app.command()
def specs(as_json: AsJson = False) -> None:
    """List the specifications."""
    rows = [
        {"name": each.name, "language": each.language, "views": len(each.views), "terms": len(each.terms)}
        for each in all_specifications()
    ]
    print_records(rows, as_json)


@app.command()
def add_spec(file: Path, name: Annotated[str, typer.Option(help="By default, the file's own.")] = "") -> None:
    """Save a file's term lists, for the pages and for --spec."""
    print(f"Saved as “{save_specification(read_specification(file), None, name)}”.")


@app.command()
def export_spec(spec: str, output: Output) -> None:
    """Write a specification as .json or .csv."""
    write_file([specification_bytes(specification_for(spec), extension_of(output, *FORMATS))], output)
