"""`parlascope bias`."""

from pathlib import Path
from typing import Annotated

import typer

from biasapp.methods.periods import PRESETS
from biasapp.methods.specification import BUILT_IN, load_specification
from biasapp.models import Analysis
from biasapp.presenting import p_in_words
from biasapp.services import DEFAULT_SEEDS, MOST_SEEDS, describe, order_analysis
from parlascope.console import AsJson, Queued, command_group, print_json, print_records, print_table
from parlascope.corpus.models import Corpus
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named

Spec = Annotated[str, typer.Option(help=f"{', '.join(BUILT_IN)}, or a JSON file or table of term lists.")]

app = command_group()


@app.command()
def run(
    name: str,
    corpus: Annotated[str, typer.Option(help="The corpus to analyse.")],
    spec: Spec,
    periods: Annotated[str, typer.Option(help=f"One of: {', '.join(PRESETS)}.")] = "decade",
    seeds: Annotated[int, typer.Option(min=1, max=MOST_SEEDS, help="Models to train for each period.")] = DEFAULT_SEEDS,
    chair: Annotated[bool, typer.Option(help="Whether speech from the chair counts.")] = True,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Measure WEAT, ECT and CBT for each period and view."""
    source = find_named(Corpus.objects.all(), corpus)
    if run_or_queue(order_analysis(name, source, load_specification(spec), periods, seeds, chair), queue, as_json):
        show(name, as_json)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show an analysis's scores."""
    analysis = find_named(Analysis.objects.all(), name)
    if as_json:
        print_json(describe(analysis))
        return
    findings = analysis.findings
    print_table(
        ["Period", "Words", "Unstable vectors"],
        [(p["name"], p["tokens"], p["is_unstable"]) for p in findings["periods"]],
    )
    undated, outside = findings["undated_tokens"], findings["tokens_outside_periods"]
    print(f"Left out: {undated:,} undated words, and {outside:,} outside the periods.\n")
    rows = [
        (r["period"], r["view"], r["measure"], r["value"], p_in_words(r) or r["reason"]) for r in findings["results"]
    ]
    print_table(["Period", "View", "Measure", "Value", "Significance, or why there is no value"], rows)
    print("\nHigher WEAT and CBT, and lower ECT, mean more bias." + " This corpus is invented." * analysis.is_invented)


@app.command("list")
def list_analyses(as_json: AsJson = False) -> None:
    """List the analyses."""
    rows = [
        {"name": a.name, "corpus": a.corpus_version.corpus.name, "specification": a.specification.name}
        for a in Analysis.objects.all()
    ]
    print_records(rows, as_json)


@app.command()
def score(
    vectors: Annotated[Path, typer.Option(help="word2vec's text format, or a fastText .vec file.")],
    spec: Spec,
    year: Annotated[int | None, typer.Option(help="Use the terms in force in this year; by default, today's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure WEAT and ECT on word vectors of your own."""
    from biasapp.methods.scoring import score_vector_file

    scores = score_vector_file(vectors, load_specification(spec), year)
    if as_json:
        print_json(scores)
        return
    rows = [
        (view, s["weat"]["effect_size"], p_in_words(s["weat"]), s["ect"], s["reason"])
        for view, s in scores["views"].items()
    ]
    print_table(["View", "WEAT", "p", "ECT", "Reason"], rows)
