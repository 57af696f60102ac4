"""`parlascope experiment`."""

from pathlib import Path
from typing import Annotated

import typer

from parlascope.errors import UserError
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named
from parlascope.safe_files import write_file
from parlascope.ui.console import AsJson, Queued, command_group, print_json, print_records, tell
from training.classifiers.bases import check_bases, check_vectors
from training.command_options import (
    DatasetVersion,
    Epochs,
    StudyName,
    VectorCorpora,
    VectorFile,
    dataset_of,
    find_corpora,
    print_report,
)
from training.experiments import services
from training.models import Experiment
from training.reports import tables

app = command_group()


@app.command()
def run(
    name: str,
    study: StudyName,
    base: Annotated[list[str], typer.Option(help="A model, as for `model train`. Repeat it to compare several.")],
    task: Annotated[list[str] | None, typer.Option(help="three (the default), two, six or score. Repeat it.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="Runs of each model.")] = services.DEFAULT_SEEDS,
    by_parliament: Annotated[bool, typer.Option("--by-parliament", help="Also train on each one alone.")] = False,
    resplits: Annotated[int, typer.Option(min=0, max=100, help="Also train once on so many other splits.")] = 0,
    dataset: DatasetVersion = None,
    epochs: Epochs = None,
    vectors: VectorFile = None,
    vectors_from: VectorCorpora = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Compare models, tasks and parliaments over several seeds."""
    name = services.experiment_name(name, None)
    bases = check_bases(base, may_be_folder=True)
    source, frozen = check_vectors(bases, vectors, find_corpora(vectors_from)), dataset_of(study, dataset)
    plan = services.plan_for(
        frozen, bases, task or [], by_parliament, seeds=seeds, resplits=resplits, epochs=epochs, vectors=source
    )
    services.begin_experiment(name, frozen, plan, None)
    tell(f"Runs to do: {len(plan.setups()):,}. If the job is stopped, `parlascope experiment resume` goes on.")
    resume(name, queue, as_json)


@app.command()
def resume(name: str, queue: Queued = False, as_json: AsJson = False) -> None:
    """Do the runs that an experiment still lacks, and those that need a rerun."""
    if run_or_queue(services.order_experiment(find_named(Experiment.objects.all(), name)), queue, as_json):
        show(name, as_json)


@app.command()
def discard(name: str) -> None:
    """Remove an experiment that was stopped before its end."""
    services.discard(find_named(Experiment.objects.all(), name))


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show an experiment's tables, or its runs so far."""
    experiment = find_named(Experiment.objects.all(), name)
    if as_json:
        print_json(tables.describe_experiment(experiment))
    else:
        print(f"{experiment}, on {experiment.dataset}{'' if experiment.is_complete else ': unfinished'}")
        print_report(experiment)


@app.command("list")
def list_experiments(as_json: AsJson = False) -> None:
    """List the experiments."""
    rows = [
        {"name": each.name, "dataset": str(each.dataset), "runs": each.runs.count(), "complete": each.is_complete}
        | {"needs_rerun": each.needs_rerun}
        for each in Experiment.objects.all()
    ]
    print_records(rows, as_json)


@app.command()
def export(name: str, output: Annotated[Path, typer.Option("--output", "-o", help="The ZIP file to write.")]) -> None:
    """Write every table as CSV and LaTeX, and every figure as SVG, PDF and PNG."""
    experiment = find_named(Experiment.objects.all(), name)
    if not experiment.is_complete:
        raise UserError(f"“{experiment}” is unfinished. `parlascope experiment resume` goes on with it.")
    write_file([tables.report_archive(experiment)], output)
    tell(f"Wrote the tables and figures to {output}.")
