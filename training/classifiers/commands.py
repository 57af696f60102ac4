"""`parlascope model`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from parlascope.errors import FileError
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named, new_name
from parlascope.safe_files import write_file
from parlascope.ui.console import (
    AsJson,
    Output,
    Queued,
    Seed,
    TextColumn,
    command_group,
    extension_of,
    print_json,
    print_records,
    tell,
)
from training.backends.encoder.recipes import suggested_base, title_of
from training.classifiers import evaluations, predictions, services
from training.classifiers.bases import check_base, check_vectors
from training.classifiers.file_predictions import FilePredictions
from training.classifiers.files import copy_model, model_archive
from training.classifiers.languages import study_languages
from training.command_options import (
    DatasetVersion,
    Epochs,
    Language,
    StudyName,
    VectorCorpora,
    VectorFile,
    dataset_of,
    find_corpora,
    language_of,
    print_report,
)
from training.models import Classifier, Evaluation
from training.scores import services as scoring
from training.scores.requests import NewScoresRequest

TaskName = Annotated[str | None, typer.Option("--task", help="three (the default), two, six or score.")]

app = command_group()


@app.command()
def train(
    name: str,
    study: StudyName,
    base: Annotated[
        str | None,
        typer.Option(help="fasttext, minilm, xlm-r, bertic, csebert, a Hugging Face model's name, or a folder."),
    ] = None,
    task: TaskName = None,
    dataset: DatasetVersion = None,
    epochs: Epochs = None,
    seed: Seed = 1,
    vectors: VectorFile = None,
    vectors_from: VectorCorpora = None,
    language: Language = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Train a classifier and score it on the test split. By default, the base suits the sentences' language."""
    name, base = new_name(Classifier.objects.all(), name), base and check_base(base, may_be_folder=True)
    source = check_vectors([base or ""], vectors, find_corpora(vectors_from))
    frozen = dataset_of(study, dataset)
    if not base:
        base = suggested_base(study_languages(frozen.study))
        tell(f"Training {title_of(base)}, which is suggested for these sentences.")
    order = services.order_training(name, frozen, base, seed, epochs, task, source, language_of(language))
    if run_or_queue(order, queue, as_json):
        show(name, as_json)


@app.command()
def register(
    name: str,
    study: StudyName,
    base: Annotated[str, typer.Option(help="A trained Hugging Face classifier's name, or its folder.")],
    task: TaskName = None,
    label: Annotated[list[str] | None, typer.Option(help="What a label means, as in LABEL_0=Negative.")] = None,
    gives_score: Annotated[bool, typer.Option("--gives-score", help="It answers with one number from 0 to 5.")] = False,
    dataset: DatasetVersion = None,
    language: Language = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Take in an existing classifier, calibrate it on a study's dev split and test it."""
    name, base = new_name(Classifier.objects.all(), name), check_base(base, may_be_folder=True)
    options = (task, label or [], gives_score, language_of(language))
    if run_or_queue(services.order_registration(name, dataset_of(study, dataset), base, *options), queue, as_json):
        show(name, as_json)


@app.command()
def evaluate(
    name: str,
    study: StudyName,
    dataset: DatasetVersion = None,
    language: Language = None,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Test a model on another dataset's test split, without the sentences that it has learnt from."""
    classifier = find_named(Classifier.objects.all(), name)
    order = evaluations.order_evaluation(classifier, dataset_of(study, dataset), language_of(language))
    if job := run_or_queue(order, queue, as_json):
        evaluation = Evaluation.objects.get(pk=job.result["evaluation"])
        print_json(evaluations.describe_evaluation(evaluation)) if as_json else print_report(evaluation)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show a model's scores and confusion matrix."""
    classifier = find_named(Classifier.objects.all(), name)
    if as_json:
        print_json(services.describe(classifier))
    else:
        print(f"{classifier}: {classifier.base}, with the labels of {classifier.dataset}")
        print_report(classifier.own_evaluation, classifier.warnings)


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models."""
    rows = [
        {
            "name": each.name,
            "base": each.base,
            "task": each.task_name,
            "test_macro_f1": each.test.get("macro_f1"),
            "test_r2": each.test.get("r2"),
            "provisional": each.dataset.is_provisional,
            "needs_rerun": each.own_evaluation.needs_rerun,
        }
        for each in Classifier.objects.select_related("dataset").prefetch_related("evaluations")
    ]
    print_records(rows, as_json)


@app.command()
def export(name: str, output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, or F.zip.")]) -> None:
    """Copy a model's files with its model card. An encoder is a standard Hugging Face folder."""
    classifier = find_named(Classifier.objects.all(), name)
    if output.suffix.lower() == ".zip":
        write_file(model_archive(classifier), output)
    elif output.exists() and (output.is_file() or any(output.iterdir())):
        raise FileError(str(output), "this exists already. Name a new or empty folder.")
    else:
        copy_model(classifier, output)
    tell(f"Wrote the model to {output}.")


@app.command()
def predict(
    name: str,
    file: Annotated[Path, typer.Argument(help="A table, or a text file with a sentence on each line.")],
    output: Output,
    text_column: TextColumn = None,
) -> None:
    """Write each row with its label and probabilities, as JSONL or CSV. Empty rows stay, without a label."""
    labelled = FilePredictions.of(find_named(Classifier.objects.all(), name), file, text_column)
    console = Console(stderr=True)
    batches = track(labelled.batches(), "Predicting", console=console, transient=True, disable=not console.is_terminal)
    chunks = labelled.csv if extension_of(output, "jsonl", "csv") == "csv" else labelled.jsonl
    try:
        write_file(chunks(batches), output)
    finally:
        predictions.predictor.stop()
    tell(f"Wrote {len(labelled.sentences):,} rows to {output}.")


@app.command()
def score(
    request: NewScoresRequest,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how long it would take.")] = False,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Score a corpus, a filtered part or a random share of it. `parlascope scores` then reads the scores."""
    classifier, found, wanted = request.model, request.corpus, scoring.Request.of(request)
    summary = wanted.described()
    tell(f"{wanted.sentences:,} sentences ({wanted.coverage}) take {wanted.duration} on one worker.")
    tell(" ".join(classifier.notes_on_tests(found)))
    if not wanted.is_validated:
        tell(f"The model lacks a test in {found.language_name}, so its scores are marked as unvalidated.")
    if not dry_run:
        scored = wanted.begin(request.name, None)
        tell(f"The scores are called “{scored}”. If the job is stopped, `parlascope scores resume` goes on.")
        if not run_or_queue(scoring.order_scoring(scored), queue, as_json):
            return
        summary["name"] = scored.name
    if as_json:
        print_json(summary)
