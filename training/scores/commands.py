"""`parlascope scores`."""

from pathlib import Path
from typing import Annotated

import typer

from annotation.commands import Overlap, Seats
from annotation.studies.services import team_of
from parlascope.errors import UserError
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named
from parlascope.safe_files import write_file
from parlascope.ui.console import AsJson, Output, Queued, command_group, extension_of, print_json, print_records, tell
from training.command_options import print_result
from training.models import ScoredCorpus
from training.scores import estimates as estimating
from training.scores import services, trends
from training.scores.requests import TrendRequest
from training.scores.uncertain_rounds import order_uncertain_round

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
    if job := run_or_queue(services.order_scoring(find_named(ScoredCorpus.objects.all(), name)), queue, as_json):
        print_json(job.result) if as_json else tell("The scores are complete.")


@app.command()
def rerun(
    name: str,
    new_name: Annotated[str | None, typer.Option("--name", help="For the new scores.")] = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Score the same sentences again, after the model was repaired or the labels' polarity changed."""
    scored = services.begin_rerun(find_named(ScoredCorpus.objects.all(), name), new_name, None)
    tell(f"The new scores are called “{scored}”.")
    resume(scored.name, queue, as_json)


@app.command()
def discard(name: str) -> None:
    """Remove a scoring that was stopped before its end."""
    services.discard(find_named(ScoredCorpus.objects.all(), name))


@app.command()
def trend(
    name: str,
    wanted: TrendRequest,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv, .tex, .svg, .pdf or .png.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the mean sentiment or a class's share over time, with intervals that are clustered by speech."""
    scored = _complete(name)
    question = trends.question_for(scored, wanted)
    if output:
        write_file([trends.trend_bytes(scored, question, extension_of(output, *trends.TREND_FORMATS))], output)
    if as_json:
        print_json(trends.described_trend(scored, question))
    elif not output:
        print_result(trends.trend_table(scored, question), trends.trend_notes(scored, question))


@app.command()
def export(
    name: str,
    output: Output,
    speeches: Annotated[bool, typer.Option("--speeches", help="A row for each speech, not each sentence.")] = False,
) -> None:
    """Write the scores with their speakers and dates, as CSV, Parquet or JSONL."""
    extension = extension_of(output, *trends.DATA_FORMATS)
    write_file(trends.data_chunks(_complete(name), "speeches" if speeches else "sentences", extension), output)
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
        raise UserError(f"“{scored}” has {services.shards_done(scored)}. `parlascope scores resume` goes on with it.")
    return scored
