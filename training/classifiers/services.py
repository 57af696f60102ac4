"""Make a classifier: train one, or register one that somebody else has trained."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import polars as pl

from annotation.models import Dataset
from parlascope.accounts.models import User
from parlascope.errors import UserError, listing
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.models import Job
from parlascope.jobs.services import JobOrder, enqueue
from parlascope.names import new_name
from parlascope.provenance import library_versions
from training.backends.registry import load_model
from training.classifiers import fit
from training.classifiers.bases import VectorSource, check_base, keep_vectors, uploaded_vectors
from training.classifiers.evaluations import UNKNOWN_PAST, describe_evaluation, dev_summary, examine
from training.methods.task import FASTTEXT, Model
from training.methods.training_data import (
    SEEN_TEXTS_FILE,
    Material,
    material_for,
    seen_digests,
    whole_task,
    with_test_warnings,
    without_seen,
)
from training.models import Classifier

COLLAPSED = "The run collapsed: the model gives the same answer to every dev sentence. Do not use it."


def order_training(
    name: str,
    dataset: Dataset,
    base: str,
    seed: int = 1,
    epochs: int | None = None,
    task: str | None = None,
    vectors: VectorSource | None = None,
    language: str | None = None,
) -> JobOrder:
    """`base` and `vectors` have passed their checks in bases.py."""
    name = new_name(Classifier.objects.all(), name)
    task = fit.training_material(dataset, task, [base]).task.name
    params = {"name": name, "dataset": dataset.pk, "base": base, "task": task, "language": language}
    params |= {"seed": seed, "epochs": epochs, "vectors": vectors}
    return JobOrder("model-train", f"Train the model “{name}”", params, f"model:{name}")


def start_training(typed: dict[str, Any], find_dataset: Callable[[], Dataset], owner: User) -> Job:
    """From the checked fields of a form or an API request. Finding the dataset may freeze a study, so it comes last."""
    name, base = _name_and_base(typed, owner)
    with uploaded_vectors([base], typed) as (vectors, uploads):
        options = (typed["seed"], typed["epochs"], typed["task"], vectors, typed.get("language"))
        return enqueue(order_training(name, find_dataset(), base, *options), owner, uploads.hand_over())


def run_training(attempt: Attempt) -> None:
    params = attempt.params
    material = fit.training_material(Dataset.objects.get(pk=params["dataset"]), params["task"], [params["base"]])
    vectors = params["vectors"] and keep_vectors(attempt, params["vectors"])
    trained = fit.train(attempt, material, params["base"], params["seed"], params["epochs"], vectors)
    advice = f"{COLLAPSED} Train again with another seed, more epochs or more labels."
    classifier = Classifier(
        seed=params["seed"],
        fit=trained.fit,
        temperature=trained.temperature,
        warnings=material.warnings + [advice] * trained.is_collapsed,
        libraries=fit.libraries_of(params["base"]),
    )
    folder, is_collapsed = _saved(attempt, trained.model), trained.is_collapsed
    del trained  # or the model would be in memory twice
    seen = pl.concat([material.rows.filter(pl.col("split") != "test")["digest"], seen_digests(params["base"])])
    _publish(attempt, classifier, folder, material, seen, is_collapsed)


def order_registration(
    name: str,
    dataset: Dataset,
    base: str,
    task: str | None = None,
    meanings: Iterable[str] = (),
    is_score: bool = False,
    language: str | None = None,
) -> JobOrder:
    """Each of `meanings` reads LABEL=CLASS."""
    name = new_name(Classifier.objects.all(), name)
    if base == FASTTEXT:
        raise UserError("Name a Hugging Face model that has been trained to classify.")
    pairs = [re.split(r"\s*=\s*", line.strip()) for line in meanings if line.strip()]
    if malformed := ["=".join(pair) for pair in pairs if len(pair) != 2]:
        raise UserError(f"Write “{malformed[0]}” as the model's label, = and our class, such as LABEL_0=Negative.")
    task = _registration_material(dataset, task).task.name
    params = {"name": name, "dataset": dataset.pk, "base": base, "task": task, "language": language}
    params |= {"meanings": pairs, "is_score": is_score}
    return JobOrder("model-register", f"Register the model “{name}”", params, f"model:{name}")


def start_registration(typed: dict[str, Any], find_dataset: Callable[[], Dataset], owner: User) -> Job:
    name, base = _name_and_base(typed, owner)
    options = (typed["task"], typed["meanings"], typed["is_score"], typed.get("language"))
    return enqueue(order_registration(name, find_dataset(), base, *options), owner)


def run_registration(attempt: Attempt) -> None:
    params, base = attempt.params, attempt.params["base"]
    attempt.report(0.05, f"Loading {base}, which is downloaded the first time")
    from training.backends.encoder.registered import register

    dataset = Dataset.objects.get(pk=params["dataset"])
    material = _registration_material(dataset, params["task"])
    model = register(base, dataset.study.scheme, material.task, dict(params["meanings"]), params["is_score"])
    attempt.report(0.5, "Calibrating and testing the model", now=True)
    temperature, is_collapsed = fit.calibrate(model, material.task, material.examples("dev"))
    earlier = seen_digests(base)
    seen = pl.concat([earlier, material.part("dev")["digest"]])
    if (material := without_seen(material, seen)).part("test").is_empty():
        raise UserError(f"{dataset} has no test sentence that is new to the model.")
    warnings = with_test_warnings(material, material.task.classes).warnings
    warnings += [UNKNOWN_PAST] * earlier.is_empty() + [COLLAPSED] * is_collapsed
    if never := [name for name in material.task.classes if name not in model.meanings]:
        warnings.append(f"The model has no label for {listing(never)}, and so never gives that answer.")
    libraries = library_versions("transformers", "torch")
    classifier = Classifier(is_registered=True, temperature=temperature, warnings=warnings, libraries=libraries)
    _publish(attempt, classifier, _saved(attempt, model), material, seen, is_collapsed)


def describe(classifier: Classifier, viewer: User | None = None) -> dict[str, Any]:
    fields = ("name", "base", "classes", "polarities", "seed", "dev", "fit", "temperature", "warnings", "libraries")
    tests = classifier.evaluations.visible_to(viewer) if viewer else classifier.evaluations.all()
    others = [each for each in tests if each != classifier.own_evaluation]
    return (
        {"task": classifier.task_name, "registered": classifier.is_registered}
        | describe_evaluation(classifier.own_evaluation)
        | {field: getattr(classifier, field) for field in fields}
        | {"other_tests": [describe_evaluation(each) for each in others]}
    )


def _name_and_base(typed: dict[str, Any], owner: User) -> tuple[str, str]:
    return new_name(Classifier.objects.all(), typed["name"]), check_base(typed["base"], may_be_folder=owner.is_admin)


def _registration_material(dataset: Dataset, task_name: str | None) -> Material:
    scheme = dataset.study.scheme
    task = whole_task(scheme, task_name)
    if task.is_score:
        raise UserError("A registered model is tested on classes. Choose those, even if the model gives a score.")
    material = material_for(dataset.rows(), scheme, task, keeps_classes=True)
    if material.part("test").is_empty() or material.part("dev").is_empty():
        raise UserError(f"{dataset} needs dev sentences to calibrate a model, and test sentences to test it.")
    return material


def _saved(attempt: Attempt, model: Model) -> Path:
    folder = attempt.scratch / "model"
    folder.mkdir()
    model.save(folder)
    return folder


def _publish(
    attempt: Attempt, classifier: Classifier, folder: Path, material: Material, seen: pl.Series, is_collapsed: bool
) -> None:
    """The scores come from the saved folder, and so are those of the model that people will use."""
    params, task = attempt.params, material.task
    classifier.name, classifier.base, classifier.created_by = params["name"], params["base"], attempt.owner
    classifier.dataset = Dataset.objects.get(pk=params["dataset"])
    classifier.task_name, classifier.classes = task.name, task.classes
    model = load_model(folder)
    classifier.dev = dev_summary(model, material)
    examined = examine(attempt, classifier.name, model, material, classifier.dataset)
    classifier.letters_a_second = examined.letters_a_second

    seen.unique().sort().to_frame("sha256").write_csv(folder / SEEN_TEXTS_FILE)
    classifier.folder = attempt.publish(folder, "models")
    with attempt.finishing() as outcome:
        new_name(Classifier.objects.all(), classifier.name)
        classifier.save()
        examined.save(classifier, is_collapsed=is_collapsed)
        outcome.url, outcome.result = classifier.get_absolute_url(), {"model": classifier.name}
