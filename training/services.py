"""Check a request to train, and describe a trained model."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from annotation.methods.chance import seeded_keys
from annotation.models import Dataset
from parlascope.errors import UserError
from parlascope.jobs.services import JobOrder
from parlascope.names import new_name
from training.methods.task import FASTTEXT
from training.models import Classifier

HUB_ID = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
MAX_EPOCHS = 200
FEWEST_A_CLASS = 2


def check_base(base: str, *, may_be_folder: bool) -> str:
    base = base.strip()
    if base.lower() == FASTTEXT:
        return FASTTEXT
    folder = Path(base).expanduser()
    if may_be_folder and folder.is_dir():
        if not (folder / "config.json").is_file():
            raise UserError(f"The folder {base} is not a Hugging Face model: it has no config.json.")
        return str(folder.resolve())
    if not HUB_ID.fullmatch(base := base.removeprefix("https://huggingface.co/")):
        alternative = ", nor a folder" if may_be_folder else ""
        raise UserError(f"“{base}” is neither fasttext, nor a name such as FacebookAI/xlm-roberta-base{alternative}.")
    return base


def order_training(name: str, dataset: Dataset, base: str, seed: int = 1, epochs: int | None = None) -> JobOrder:
    """`base` has passed `check_base`."""
    name = new_name(Classifier.objects.all(), name)
    training_rows(dataset)
    params = {"name": name, "dataset": dataset.pk, "base": base, "seed": seed, "epochs": epochs}
    return JobOrder("model-train", f"Train the model “{name}”", params, f"The model “{name}”")


def training_rows(dataset: Dataset) -> tuple[pl.DataFrame, list[str], list[str]]:
    """The rows, the classes that occur in them, and warnings. Raises if the dataset cannot train a model."""
    rows, scheme = dataset.rows(), dataset.study.scheme
    warnings = []
    if not dataset.sizes["test"]:
        advice = "Label more sentences, or import a file whose split has a test part."
        raise UserError(f"{dataset} has no test sentences among its {rows.height:,}. {advice}")
    if not dataset.sizes["dev"]:
        train = rows.filter(split="train")
        shuffled = train["sentence"].gather(seeded_keys(train["item"], "dev").argsort())
        held_out = pl.col("sentence").is_in(shuffled.head(max(1, train.height // 10)).implode())
        rows = rows.with_columns(
            split=pl.when(held_out & (pl.col("split") == "train")).then(pl.lit("dev")).otherwise("split")
        )
        warnings.append("The dataset has no dev split, so a tenth of train was held out to choose the epochs.")

    classes = [name for name in scheme.classes(scheme.main) if name in rows["label"]]
    counts = Counter(rows.filter(split="train")["label"])
    if len(classes) < 2 or min(counts[name] for name in classes) < FEWEST_A_CLASS:
        found = ", ".join(f"{counts[name]:,} {name}" for name in scheme.classes(scheme.main))
        need = f"Training needs two classes or more, with at least {FEWEST_A_CLASS} sentences each."
        raise UserError(f"The train split of {dataset} has {found}. {need} Label more sentences first.")
    tested = set(rows.filter(split="test")["label"])
    for name in scheme.classes(scheme.main):
        if name not in tested:
            where = "the test split" if name in classes else "the dataset"
            warnings.append(f"No sentence of {where} is {name}, so the scores say nothing about that class.")
    return rows, classes, warnings


def describe(classifier: Classifier) -> dict[str, Any]:
    dataset = classifier.dataset
    return {
        "name": classifier.name,
        "base": classifier.base,
        "study": dataset.study.name,
        "dataset": {
            "version": dataset.version,
            "sha256": dataset.sha256,
            "sizes": dataset.sizes,
            "notes": dataset.notes,
        },
        "provisional": dataset.is_provisional,
        "invented": classifier.is_invented,
        **{
            field: getattr(classifier, field)
            for field in ("classes", "seed", "test", "dev", "fit", "warnings", "libraries")
        },
    }
