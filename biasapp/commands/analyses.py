"""Check, run, show and repeat analyses."""

from pathlib import Path
from typing import Annotated, Any

import typer

from biasapp.analyses.manifests import order_repeat
from biasapp.analyses.services import order_analysis, order_check, order_rerun, plan
from biasapp.commands.specifications import Spec
from biasapp.methods.design import CHAIR_HELP, DEFAULT_SEEDS, FEWEST_SHUFFLES, METHODS
from biasapp.models import Analysis
from biasapp.periods.period import DIVISIONS, Unit
from biasapp.periods.presets import division_for
from biasapp.results import texts
from biasapp.results.grids import Grid, grids, laid_out_check
from biasapp.results.report import report_bytes
from biasapp.results.scope import needs_rerun, rerun_reasons, score_notes
from biasapp.results.tables import describe
from biasapp.specifications.saved import specification_for
from parlascope.corpus.models import Corpus
from parlascope.errors import listing
from parlascope.jobs.foreground import progress_bar, run_or_queue, run_to_end
from parlascope.names import find_named
from parlascope.safe_files import write_file
from parlascope.ui.console import (
    AsJson,
    Output,
    Queued,
    command_group,
    extension_of,
    print_json,
    print_records,
    print_table,
)

CorpusName = Annotated[str, typer.Option(help="The corpus to analyse.")]
Periods = Annotated[str, typer.Option(help=f"{', '.join(DIVISIONS)}, or a table of your own periods.")]
Chair = Annotated[bool | None, typer.Option(help=CHAIR_HELP)]
CommonTerms = Annotated[bool, typer.Option("--common-terms", help="Use only the terms that every period has.")]
ScoringName = Annotated[
    str | None,
    typer.Option(help='The sentiment scores, or "" for none. A new analysis takes the newest unfiltered ones.'),
]

app = command_group()


def analysis_named(name: str) -> Analysis:
    analysis = find_named(Analysis.objects.all(), name)
    analysis.require_readable()
    return analysis


@app.command()
def check(
    corpus: CorpusName,
    spec: Spec,
    periods: Periods = "decade",
    chair: Chair = None,
    common_terms: CommonTerms = False,
    as_json: AsJson = False,
) -> None:
    """See in seconds which terms each period has, before a long run."""
    version = find_named(Corpus.objects.all(), corpus).current
    design = plan(version, specification_for(spec), division_for(periods), with_chair=chair, common_terms=common_terms)
    with progress_bar() as show_progress:
        found = run_to_end(order_check(version, design), None, show_progress).result
    if as_json:
        print_json(found)
        return
    _print_periods(found, design.unit)
    print(
        f"Speech from the chair is {'counted' if design.with_chair else 'left out'}.", *texts.left_out_in_words(found)
    )
    _print_check(laid_out_check(found["check"]), design.unit)


@app.command()
def run(
    name: str,
    corpus: CorpusName,
    spec: Spec,
    periods: Periods = "decade",
    method: Annotated[str, typer.Option(help=f"The word vectors: {' or '.join(METHODS)}.")] = "word2vec",
    seeds: Annotated[int, typer.Option(help="word2vec models to train for each period.")] = DEFAULT_SEEDS,
    shuffles: Annotated[
        int, typer.Option(help=f"Test the trend on {FEWEST_SHUFFLES} or more shuffles of the speeches.")
    ] = 0,
    common_terms: CommonTerms = False,
    chair: Chair = None,
    scoring: ScoringName = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Measure WEAT, ECT and CBT for each period and view."""
    options: dict[str, Any] = {"method": method, "seeds": seeds, "shuffles": shuffles, "common_terms": common_terms}
    options |= {"with_chair": chair} | _chosen(scoring)
    source = find_named(Corpus.objects.all(), corpus)
    order = order_analysis(name, source, specification_for(spec), division_for(periods), **options)
    if run_or_queue(order, queue, as_json):
        show(name, as_json)


@app.command()
def again(
    name: str, new_name: str, scoring: ScoringName = None, queue: Queued = False, as_json: AsJson = False
) -> None:
    """Run an analysis again under a new name, with the same text, term lists and options."""
    if run_or_queue(order_rerun(new_name, analysis_named(name), **_chosen(scoring)), queue, as_json):
        show(new_name, as_json)


def _chosen(scoring: str | None) -> dict[str, str | None]:
    return {} if scoring is None else {"scoring": scoring or None}


@app.command()
def repeat(name: str, manifest: Path, queue: Queued = False, as_json: AsJson = False) -> None:
    """Run an analysis again from its report's manifest.json, and compare the scores."""
    if run_or_queue(order_repeat(name, manifest), queue, as_json):
        show(name, as_json)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show an analysis's scores."""
    analysis = analysis_named(name)
    if as_json:
        print_json(describe(analysis))
        return
    findings, unit = analysis.findings, analysis.design.unit
    _print_periods(findings, unit)
    print(*score_notes(analysis, with_sentiment=False), sep="\n")
    for grid in grids(analysis):
        _print_grid(grid)
    remarks = [
        (findings["lists_differ"], f"The {unit.many} do not all know the same terms. --common-terms uses only those."),
        (
            texts.is_change_untested(analysis),
            f"Differences between {unit.many} are untested. Add --shuffles {FEWEST_SHUFFLES}.",
        ),
        (findings["repeats"], findings["repeats"] and texts.repeat_in_words(findings["repeats"])),
        (needs_rerun(analysis), " ".join([*rerun_reasons(analysis), "`parlascope bias again` runs it again."])),
        (True, "A score measures association in language, not attitude. `parlascope bias terms` opens it."),
    ]
    print("", *(remark for applies, remark in remarks if applies), sep="\n")


@app.command("list")
def list_analyses(as_json: AsJson = False) -> None:
    """List the analyses."""
    rows = [
        {"name": a.name, "corpus": a.corpus_version.corpus.name, "specification": a.specification_name}
        | {"needs_rerun": needs_rerun(a)}
        for a in Analysis.objects.light().select_related("corpus_version__corpus")
    ]
    print_records(rows, as_json)


@app.command()
def report(name: str, output: Output) -> None:
    """Write the report as a .zip: HTML, figures, tables, methods and manifest."""
    extension_of(output, "zip")
    write_file([report_bytes(analysis_named(name))], output)


def _print_grid(grid: Grid) -> None:
    print(f"\n{grid.measure.title}. {grid.measure.reading}")
    rows = [
        (
            cell["period"],
            view,
            cell["value"],
            texts.span(cell["interval"]),
            cell["reason"] or texts.significance(cell),
        )
        for view, cells in grid.views.items()
        for cell in cells
    ]
    unit = grid.analysis.design.unit.one.capitalize()
    print_table([unit, "View", "Value", "95% interval", "Significance, or why there is no value"], rows)
    means = [
        (each["period"], each["views"], each["value"], texts.span(each["interval"])) for each in grid.means if each
    ]
    if means:
        print_table([unit, "Views", "Mean over views", "95% interval"], means)
    print(*grid.verdicts, sep="\n")


def _print_periods(findings: dict[str, Any], unit: Unit) -> None:
    rows = [
        (p["name"], p["first_speech"], p["last_speech"], p["speeches"], p["tokens"], texts.vectors_in_words(p))
        for p in findings["periods"]
    ]
    print_table([unit.one.capitalize(), "First speech", "Last speech", "Speeches", "Words", "Vectors"], rows)


def _print_check(check: dict[str, Any], unit: Unit) -> None:
    for grid in check["grids"]:
        measures = "CBT" if grid["basis"] == "graph" else "WEAT and ECT"
        print(f"\nKnown terms of T1, T2, A1 and A2 for {measures} (!: too few)")
        rows = [[view, *map(_known_terms, cells)] for view, cells in grid["rows"]]
        print_table(["View", *grid["periods"]], rows)
    sections = {
        f"Too rare in every {unit.one}": [term["term"] + _suggested(term) for term in check["missing"]],
        "Normalised to another word": [f"{t['term']} → {t['word']}{_suggested(t)}" for t in check["changed"]],
    }
    for title, terms in sections.items():
        print(f"\n{title}: {listing(terms, len(terms))}.")
    if check["dominated"]:
        print("\nTerms that one phrase dominates:", *map(texts.phrase_in_words, check["dominated"]), sep="\n")
    print("", *check["overlaps"], *map(texts.imbalance_in_words, check["imbalances"]), sep="\n")
    own, common = (check["scorable_cells"][choice] for choice in ("own_terms", "common_terms"))
    print(f"\n{own} of {check['cells']} cells can be scored; with --common-terms, {common}.")


def _known_terms(cell: dict[str, Any]) -> str:
    return " ".join(
        f"{each['known']}/{each['listed']}{'!' * (each['known'] < each['needed'])}" for each in cell["lists"]
    )


def _suggested(term: dict[str, Any]) -> str:
    return f" ({' or '.join(each['term'] for each in term['suggestions'])}?)" if term["suggestions"] else ""
