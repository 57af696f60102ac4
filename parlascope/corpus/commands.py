"""`parlascope corpus`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from parlascope.console import (
    AsJson,
    Output,
    Queued,
    command_group,
    extension_of,
    print_json,
    print_records,
    print_table,
    tell,
)
from parlascope.corpus.filters import Filters
from parlascope.corpus.frequency import frequencies
from parlascope.corpus.importing import chosen_columns, order_import
from parlascope.corpus.models import Corpus
from parlascope.corpus.search import Search
from parlascope.corpus.store import PUBLIC_COLUMNS
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named
from parlascope.safe_files import write_file
from parlascope.tables.writing import csv_chunks, jsonl_chunks

Lemma = Annotated[bool, typer.Option("--lemma", help="Match any form of each word.")]
Party = Annotated[list[str] | None, typer.Option(help="Only this party's speech. Repeat it for any of several.")]
Speaker = Annotated[str, typer.Option(help="Only this speaker's speech. A surname will do if it is unique.")]
Chair = Annotated[bool, typer.Option(help="Whether speech from the chair counts.")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="This day is included.")]

WRITERS = {"jsonl": jsonl_chunks, "csv": csv_chunks}

app = command_group()


@app.command("import")
def import_corpus(
    name: str,
    paths: Annotated[list[Path], typer.Argument(help="Files, folders or archives.")],
    language: Annotated[str, typer.Option(help="A code such as hr, de or en.")],
    parliament: Annotated[str | None, typer.Option(help="Overrides what the files say.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="A table's column for a field, as in party=Klub.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of tables and text files, if the guess is wrong.")] = None,
    skip_broken: Annotated[bool, typer.Option("--skip-broken", help="Go on without files that are broken.")] = False,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Import proceedings as a new corpus, or add them to the corpus of that name."""
    columns = chosen_columns(column or [])
    order = order_import(name, paths, language, parliament, columns=columns, encoding=encoding, skip_broken=skip_broken)
    if run_or_queue(order, queue, as_json):
        show(name, as_json)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show a corpus's size, and what its import left out."""
    corpus = find_named(Corpus.objects.all(), name)
    facts = corpus.described()
    if as_json:
        print_json(facts)
        return
    figures = [(key.replace("_", " "), value) for key, value in facts.items() if not isinstance(value, list)]
    print_table(["Corpus", corpus.name], figures[1:])
    for way in facts["formats"]:
        details = [way["encoding"], *(f"{name}={title}" for name, title in way["columns"].items())]
        print(f"Read {way['files']:,} as", ", ".join(filter(None, [way["format"], *details])))
    for entry in facts["left_out"]:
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
    """Write every sentence with its speech's metadata, as JSONL or CSV."""
    version = find_named(Corpus.objects.all(), name).current
    write_file(WRITERS[extension_of(output, *WRITERS)](version.store.frames(PUBLIC_COLUMNS)), output)
    tell(f"Wrote {version.summary['sentences']:,} sentences to {output}.")


@app.command()
def search(
    name: str,
    query: Annotated[str, typer.Argument(help="A word or phrase; * stands for any letters.")],
    lemma: Lemma = False,
    party: Party = None,
    speaker: Speaker = "",
    start: Day = None,
    end: Day = None,
    chair: Chair = True,
    limit: Annotated[int, typer.Option(min=1, help="Hits to print.")] = 20,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write all hits, as CSV or JSONL.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a word, lemma or phrase in its context."""
    corpus = find_named(Corpus.objects.all(), name)
    filters = filters_for(corpus, party, speaker, start, end, chair)
    found = Search(corpus.current.store, query, lemma, filters)
    if output:
        write_file(WRITERS[extension_of(output, *WRITERS)](found.lines()), output)
    lines = found.records(limit=limit)
    if as_json:
        print_json({"hits": found.count(), "lines": lines})
        return
    for line in lines:
        print(f"{line['date'] or '':10}  {line['left'][-45:]:>45}[{line['match']}]{line['right'][:45]}")
    print(f"Hits: {found.count():,}")


@app.command()
def frequency(
    name: str,
    terms: list[str],
    lemma: Lemma = False,
    party: Party = None,
    speaker: Speaker = "",
    chair: Chair = True,
    as_json: AsJson = False,
) -> None:
    """Count terms per 100,000 words in each year."""
    corpus = find_named(Corpus.objects.all(), name)
    table = frequencies(corpus.current.store, terms, lemma, filters_for(corpus, party, speaker, None, None, chair))
    if as_json:
        print_json(table.to_dicts())
        return
    # As a number, a year would be printed as 1,949.
    print_records(table.drop("scope").cast({"year": str}).to_dicts(), as_json)
    print(table["scope"][0])


def filters_for(
    corpus: Corpus, party: list[str] | None, speaker: str, start: datetime | None, end: datetime | None, chair: bool
) -> Filters:
    days = {"start": start and start.date(), "end": end and end.date()}
    return corpus.filters({"party": party, "speaker": speaker, "without_chair": not chair} | days)
