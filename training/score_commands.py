"""`parlascope scores`."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.commands import Overlap, Seats
from annotation.studies import team_of
from parlascope.console import AsJson, Output, Queued, command_group, extension_of, print_json, print_records, tell
from parlascope.corpus.commands import Chair, Day, Lemma, Party, Speaker, filters_for
from parlascope.errors import UserError
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named
from parlascope.safe_files import write_file
from training import estimating, exploring, scoring
from training.command_options import Keyword, Neighbours, print_result
from training.methods.trends import Selection
from training.models import ScoredCorpus
from training.uncertain import order_uncertain_round

app = command_group()


@app.command("list")
def list_scores(as_json: AsJson = False) -> None:
    """List the scored corpora."""
    rows = [
        {
            "name": each.name,
            "covers": each.current_coverage,
            "sentences": each.sentences,
            "validated": each.is_validated,
            "tested_on": each.classifier.tested_on,
            "complete": each.is_complete,
            "needs_rerun": each.needs_rerun,
        }
        for each in ScoredCorpus.objects.all()
    ]
    print_records(rows, as_json)


@app.command()
def resume(name: str, queue: Queued = False, as_json: AsJson = False) -> None:
    """Score the shards that are still missing."""
    if job := run_or_queue(scoring.order_scoring(find_named(ScoredCorpus.objects.all(), name)), queue, as_json):
        print_json(job.result) if as_json else tell("The scores are complete.")


@app.command()
def rerun(
    name: str,
    new_name: Annotated[str | None, typer.Option("--name", help="For the new scores.")] = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Score the same sentences again, after the model was repaired or the labels' polarity changed."""
    scored = scoring.begin_rerun(find_named(ScoredCorpus.objects.all(), name), new_name, None)
    tell(f"The new scores are called “{scored}”.")
    resume(scored.name, queue, as_json)


@app.command()
def discard(name: str) -> None:
    """Remove a scoring that was stopped before its end."""
    scoring.discard(find_named(ScoredCorpus.objects.all(), name))


@app.command()
def trend(
    name: str,
    by: Annotated[str, typer.Option(help="all, party, speaker, gender or government.")] = "all",
    per: Annotated[str, typer.Option(help="year, month or all.")] = "year",
    measure: Annotated[str, typer.Option(help=exploring.MEASURE_HELP)] = "",
    keyword: Keyword = None,
    lemma: Lemma = False,
    neighbours: Neighbours = 0,
    party: Party = None,
    speaker: Speaker = "",
    start: Day = None,
    end: Day = None,
    chair: Chair = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv, .tex, .svg, .pdf or .png.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the mean sentiment or a class's share over time, with intervals that are clustered by speech."""
    scored = _complete(name)
    filters = filters_for(scored.version.corpus, party, speaker, start, end, chair)
    selection = Selection.of(filters, keyword or [], lemma, neighbours)
    question = exploring.question_for(scored, selection, by, per, measure)
    if output:
        write_file([exploring.trend_bytes(scored, question, extension_of(output, *exploring.TREND_FORMATS))], output)
    if as_json:
        print_json(exploring.described_trend(scored, question))
    elif not output:
        print_result(exploring.trend_table(scored, question), exploring.trend_notes(scored, question))


@app.command()
def export(
    name: str,
    output: Output,
    speeches: Annotated[bool, typer.Option("--speeches", help="A row for each speech, not each sentence.")] = False,
) -> None:
    """Write the scores with their speakers and dates, as CSV, Parquet or JSONL."""
    extension = extension_of(output, *exploring.DATA_FORMATS)
    write_file(exploring.data_chunks(_complete(name), "speeches" if speeches else "sentences", extension), output)
    tell(f"Wrote the scores to {output}.")


@app.command()
def estimate(name: str, as_json: AsJson = False) -> None:
    """Correct the class shares for the model's errors, with the labels as they stand now."""
    run_or_queue(estimating.order_estimates(_complete(name)), queue=False)
    estimates = (scored := _complete(name)).estimates
    if as_json:
        print_json(estimates)
        return
    for number, each in enumerate(estimates):
        if "problem" in each:
            print(f"\nNo estimate from {each['source']}. {each['problem']}")
        else:
            print_result(estimating.estimate_table(number, each), estimating.estimate_notes(scored, each))
    print("\n" + " ".join(scored.notes()))
    if not scored.takes_a_validation_round:
        print("\nFor a claim about all speech, first score the corpus as it is now, whole or a random share.")
    elif not any(each["is_about_all"] for each in estimates):
        print("\nFor a claim about all speech, add a round with `parlascope study add-round STUDY --validate CORPUS`.")


@app.command("add-round")
def add_round(
    name: str,
    size: Annotated[int, typer.Option(help="Sentences to add.")],
    annotator: Seats = None,
    overlap: Overlap = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Give the model's study the sentences that the model is least sure of, as a new round."""
    scored = _complete(name)
    study = scored.classifier.dataset.study
    if job := run_or_queue(
        order_uncertain_round(scored, study, size, *team_of(study, annotator, overlap)), queue, as_json
    ):
        print_json(job.result) if as_json else print(f"Added {job.result['items']:,} sentences to “{study}”.")


def _complete(name: str) -> ScoredCorpus:
    scored = find_named(ScoredCorpus.objects.all(), name)
    if not scored.is_complete:
        raise UserError(f"“{scored}” has {scoring.shards_done(scored)}. `parlascope scores resume` goes on with it.")
    return scored
