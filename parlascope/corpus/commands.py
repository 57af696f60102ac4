"""`parlascope corpus`."""

from pathlib import Path
from typing import Annotated

import typer

from parlascope.console import AsJson, Output, Queued, command_group, print_json, print_records, print_table, tell
from parlascope.corpus.importing import order_import
from parlascope.corpus.models import Corpus
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.downloads import write_file
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named
from parlascope.tables.writing import jsonl_chunks

app = command_group()


@app.command("import")
def import_corpus(
    name: str,
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or archives.")],
    language: Annotated[str, typer.Option(help="A code such as hr, de or en.")],
    parliament: Annotated[str | None, typer.Option(help="Overrides what the files say.")] = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Import ParlaMint TEI, GermaParl TEI, or tables of speeches."""
    if run_or_queue(order_import(name, paths, language, parliament), queue, as_json):
        show(name, as_json)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show a corpus's size, and what its import left out."""
    corpus = find_named(Corpus.objects.all(), name)
    version = corpus.current
    facts = {"name": corpus.name, "language": corpus.language, "invented": corpus.is_invented}
    facts |= {"files": len(version.sources), **version.summary}
    if as_json:
        print_json(facts | {"left_out": version.left_out})
        return
    figures = [(key.replace("_", " "), value) for key, value in facts.items() if not isinstance(value, list)]
    print_table(["Corpus", corpus.name], figures[1:])
    for entry in version.left_out:
        print(f"Left out {entry['file']}: {entry['reason']}")


@app.command("list")
def list_corpora(as_json: AsJson = False) -> None:
    """List the corpora."""
    rows = [
        {"name": corpus.name, "language": corpus.language, "tokens": corpus.current.summary["tokens"]}
        for corpus in Corpus.objects.all()
    ]
    print_records(rows, as_json)


@app.command()
def export(name: str, output: Output) -> None:
    """Write every sentence with its speech's metadata as JSONL."""
    version = find_named(Corpus.objects.all(), name).current
    write_file(jsonl_chunks(version.store.frames(PUBLIC_COLUMNS)), output)
    tell(f"Wrote {version.summary['sentences']:,} sentences to {output}.")
