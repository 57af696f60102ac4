"""`parlascope model`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from annotation.datasets import find_dataset, freeze
from annotation.models import Study
from parlascope.console import (
    AsJson,
    Output,
    Queued,
    Seed,
    TextColumn,
    command_group,
    print_json,
    print_records,
    print_table,
    tell,
)
from parlascope.downloads import write_file
from parlascope.jobs.foreground import run_or_queue
from parlascope.names import find_named, new_name
from training import predicting
from training.models import Classifier
from training.services import MAX_EPOCHS, check_base, describe, order_training

SENTENCES_A_REQUEST = 1000

app = command_group()


@app.command()
def train(
    name: str,
    study: Annotated[str, typer.Option(help="The study whose labels it learns.")],
    base: Annotated[str, typer.Option(help="fasttext, a Hugging Face model's name, or a folder.")],
    dataset: Annotated[int | None, typer.Option(help="A frozen version; by default the study is frozen now.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, max=MAX_EPOCHS, help="The most epochs to try.")] = None,
    seed: Seed = 1,
    queue: Queued = False,
    as_json: AsJson = False,
) -> None:
    """Train a classifier and score it on the test split."""
    name, base = new_name(Classifier.objects.all(), name), check_base(base, may_be_folder=True)
    source = find_named(Study.objects.live(), study)
    frozen = freeze(source) if dataset is None else find_dataset(source, dataset)
    if run_or_queue(order_training(name, frozen, base, seed, epochs), queue, as_json):
        show(name, as_json)


@app.command()
def show(name: str, as_json: AsJson = False) -> None:
    """Show a model's scores and confusion matrix."""
    classifier = find_named(Classifier.objects.all(), name)
    if as_json:
        print_json(describe(classifier))
        return
    test, dataset = classifier.test, classifier.dataset
    marks = " (provisional: disagreements were still open)" * dataset.is_provisional
    marks += " (invented, model-labelled data)" * classifier.is_invented
    print(f"{classifier}: {classifier.base} trained on {dataset}")
    print(f"Test macro-F1 {test['macro_f1']:.3f} on {test['items']:,} sentences{marks}\n")
    rows = [[row["name"], *counts, row["f1"]] for row, counts in zip(test["classes"], test["confusion"], strict=True)]
    print_table(["Labelled / predicted", *classifier.classes, "F1"], rows)
    for remark in classifier.warnings + dataset.notes:
        print(f"\n{remark}")


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the models."""
    rows = [
        {"name": m.name, "base": m.base, "test_macro_f1": m.test["macro_f1"], "provisional": m.dataset.is_provisional}
        for m in Classifier.objects.select_related("dataset")
    ]
    print_records(rows, as_json)


@app.command()
def predict(
    name: str,
    file: Annotated[Path, typer.Argument(help="A table, or a text file with a sentence on each line.")],
    output: Output,
    text_column: TextColumn = None,
) -> None:
    """Write each row's sentence, label and probabilities as JSONL, in the file's order."""
    classifier = find_named(Classifier.objects.all(), name)
    sentences = predicting.read_sentences(file, text_column)
    console = Console(stderr=True)

    def lines() -> Iterator[bytes]:
        starts = range(0, len(sentences), SENTENCES_A_REQUEST)
        for start in track(starts, "Predicting", console=console, transient=True, disable=not console.is_terminal):
            for row in predicting.predict(classifier, sentences[start : start + SENTENCES_A_REQUEST]):
                yield json.dumps(row, ensure_ascii=False).encode() + b"\n"

    try:
        write_file(lines(), output)
    finally:
        predicting.predictor.stop()
    tell(f"Wrote {len(sentences):,} predictions to {output}.")
