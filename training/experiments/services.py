"""An experiment: many runs on one dataset, each a job of its own, and the report on them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import product
from typing import Any

import numpy as np
from django.db import transaction

from annotation.models import Dataset
from parlascope.accounts.models import User
from parlascope.errors import UserError, listing
from parlascope.jobs.attempt import Attempt
from parlascope.jobs.models import Job
from parlascope.jobs.services import JobOrder, enqueue, require_idle
from parlascope.names import new_name
from parlascope.ui.uploads import remove_uploads
from training.backends.encoder.recipes import title_of
from training.classifiers import fit
from training.classifiers.bases import VectorSource, check_bases, keep_vectors, uploaded_vectors
from training.methods.report import build_report
from training.methods.task import FASTTEXT, DivergedError
from training.methods.training_data import whole_task
from training.models import Experiment
from training.unfinished import free_name

DEFAULT_SEEDS = 6  # as in the ParlaSent paper
MOST_RUNS = 1000
# A parliament is trained on alone if it has this many train sentences, or else this share of them.
ENOUGH_SENTENCES, ENOUGH_SHARE = 200, 0.1


@dataclass(frozen=True)
class Setup:
    """What one run does."""

    base: str
    task: str
    seed: int
    trained_on: str = ""
    split: int = 0

    def __str__(self) -> str:
        extra = f", {self.trained_on} only" if self.trained_on else f", split {self.split}" if self.split else ""
        return f"{title_of(self.base)}, {self.task}, seed {self.seed}{extra}"


@dataclass(frozen=True)
class Plan:
    """Single parliaments and re-splits are run for the first task only."""

    bases: list[str]
    tasks: list[str]
    seeds: int = DEFAULT_SEEDS
    parliaments: list[str] = field(default_factory=list)
    resplits: int = 0
    epochs: int | None = None
    vectors: VectorSource | None = None

    def epochs_for(self, base: str) -> int | None:
        """Beside an encoder, the number is meant for that. Three epochs would cripple the baseline."""
        return None if base == FASTTEXT and len(self.bases) > 1 else self.epochs

    def setups(self) -> list[Setup]:
        seeds, first = range(1, self.seeds + 1), self.tasks[0]
        return [
            *(Setup(*each) for each in product(self.bases, self.tasks, seeds)),
            *(Setup(base, first, seed, alone) for base, alone, seed in product(self.bases, self.parliaments, seeds)),
            *(Setup(base, first, split, split=split) for base in self.bases for split in range(1, self.resplits + 1)),
        ]


def parliaments_to_train_on(dataset: Dataset) -> list[str]:
    train = dataset.rows().filter(split="train")
    enough = min(ENOUGH_SENTENCES, ENOUGH_SHARE * train.height)
    found = sorted(name for name, count in train["country"].drop_nulls().value_counts().rows() if count >= enough)
    if len(found) < 2:
        raise UserError(f"To compare parliaments, {dataset} needs two with {enough:,.0f} train sentences or more.")
    return found


def plan_for(dataset: Dataset, bases: list[str], tasks: list[str], by_parliament: bool, **options: Any) -> Plan:
    """The options are a Plan's other fields."""
    parliaments = parliaments_to_train_on(dataset) if by_parliament else []
    return Plan(bases, distinct_tasks(dataset, tasks), parliaments=parliaments, **options)


def experiment_name(name: str, owner: User | None) -> str:
    free_name(Experiment.objects.all(), name, owner, lambda earlier: not earlier.runs.exists(), discard)
    return new_name(Experiment.objects.all(), name)


def begin_experiment(name: str, dataset: Dataset, plan: Plan, owner: User | None) -> Experiment:
    """Every kind of run is checked now, so that none is refused hours later."""
    name, setups = experiment_name(name, owner), plan.setups()
    if len(setups) > MOST_RUNS:
        raise UserError(f"This would be {len(setups):,} runs, and an experiment may have {MOST_RUNS:,}.")
    if len({title_of(base) for base in plan.bases}) < len(plan.bases):
        raise UserError("Two of the folders have the same name, so the tables could not tell them apart.")
    tasks_of_warning = defaultdict(list)
    for task, trained_on, split in dict.fromkeys((each.task, each.trained_on, each.split) for each in setups):
        material = fit.training_material(dataset, task, plan.bases, trained_on, split)
        for warning in [] if trained_on or split else material.warnings:
            tasks_of_warning[warning].append(task)
    warnings = [
        warning if tasks == plan.tasks else f"For the task {listing(tasks)}: {warning}"
        for warning, tasks in tasks_of_warning.items()
    ]
    fields = {"name": name, "dataset": dataset, "plan": asdict(plan), "warnings": warnings, "created_by": owner}
    return Experiment.objects.create(**fields)


def start_typed(typed: dict[str, Any], find_dataset: Callable[[], Dataset], owner: User) -> Job:
    """From the checked fields of a form or an API request. Finding the dataset may freeze a study, so it comes last."""
    experiment_name(typed["name"], owner)
    bases = check_bases(typed["bases"], may_be_folder=owner.is_admin)
    with uploaded_vectors(bases, typed) as (vectors, uploads):
        if vectors and "file" in vectors:  # the experiment keeps the upload, since it may outlive this job
            vectors["upload"] = uploads.hand_over()
        dataset = find_dataset()
        options = {name: typed[name] for name in ("seeds", "resplits", "epochs")}
        plan = plan_for(dataset, bases, typed["tasks"], typed["by_parliament"], vectors=vectors, **options)
        experiment = begin_experiment(typed["name"], dataset, plan, owner)
        return enqueue(order_experiment(experiment), owner)


def distinct_tasks(dataset: Dataset, names: list[str]) -> list[str]:
    """In the order given. By default, the scheme's main classes."""
    return list(dict.fromkeys(whole_task(dataset.study.scheme, name).name for name in names or [""]))


def order_experiment(experiment: Experiment) -> JobOrder:
    """Runs that an earlier job has finished are not done again, unless they need a rerun."""
    if experiment.is_complete and not experiment.needs_rerun:
        raise UserError(f"The experiment “{experiment}” is complete.")
    params = {"experiment": experiment.pk}
    return JobOrder("experiment", f"Run the experiment “{experiment}”", params, f"experiment:{experiment.pk}")


def run_experiment(attempt: Attempt) -> None:
    experiment = Experiment.objects.get(pk=attempt.params["experiment"])
    plan = Plan(**experiment.plan)
    orders = {}
    if not experiment.runs.exists():
        from training.backends.encoder.hub import require_available

        for base in set(plan.bases) - {FASTTEXT}:  # or a mistyped name would be found after hours of other runs
            require_available(base)
    if plan.vectors and "kept" not in plan.vectors:
        attempt.gather({"vectors": JobOrder("experiment-vectors", "Prepare the word vectors", attempt.params)})
    finished = set(experiment.runs.filter(is_miscalibrated=False).values_list("number", flat=True))
    # Seed by seed, so that a base that cannot be trained is found before the others have run for hours.
    for number, setup in sorted(enumerate(plan.setups()), key=lambda each: each[1].seed):
        if number not in finished:
            orders[str(number)] = JobOrder("experiment-run", str(setup)[:200], attempt.params | {"number": number})
    attempt.gather(orders)

    attempt.report(0.99, "Working out the tables", now=True)
    content = build_report([run.tested() for run in experiment.runs.all()], experiment.dataset.study.scheme)
    with attempt.finishing() as outcome:
        experiment.content = content
        experiment.needs_rerun = experiment.runs.filter(is_miscalibrated=True).exists()
        experiment.save(update_fields=["content", "needs_rerun"])
        outcome.url, outcome.result = experiment.get_absolute_url(), {"experiment": experiment.name}


def run_vectors(attempt: Attempt) -> None:
    experiment = Experiment.objects.get(pk=attempt.params["experiment"])
    source = experiment.plan["vectors"]
    experiment.plan["vectors"] = keep_vectors(attempt, source)
    with attempt.finishing() as outcome:
        experiment.save(update_fields=["plan"])
        transaction.on_commit(lambda: _remove_upload(source))
        outcome.url = experiment.get_absolute_url()


def run_one(attempt: Attempt) -> None:
    experiment, number = Experiment.objects.get(pk=attempt.params["experiment"]), attempt.params["number"]
    plan = Plan(**experiment.plan)
    setup = plan.setups()[number]
    vectors = plan.vectors if setup.base == FASTTEXT else None
    material = fit.training_material(experiment.dataset, setup.task, plan.bases, setup.trained_on, setup.split)
    test, classes = material.part("test"), material.task.classes
    try:
        trained = fit.train(attempt, material, setup.base, setup.seed, plan.epochs_for(setup.base), vectors)
        probabilities = trained.model.probabilities(test["sentence"].to_list())
    except DivergedError:  # one more way to collapse, and no reason to give up the other runs
        trained, probabilities = None, np.full((test.height, len(classes)), 1 / len(classes))
    _, folder = fit.keep_predictions(attempt, test, probabilities)
    libraries = fit.libraries_of(setup.base)
    with attempt.finishing() as outcome:
        for outdated in experiment.runs.filter(number=number):
            outdated.remove_predictions()
            outdated.delete()
        experiment.runs.create(
            number=number,
            model=title_of(setup.base) + " with vectors" * bool(vectors),
            task_name=setup.task,
            classes=classes,
            trained_on=setup.trained_on,
            split=setup.split,
            seed=setup.seed,
            is_collapsed=trained is None or trained.is_collapsed,
            fit=trained and trained.fit,
            libraries=libraries,
            folder=folder,
        )
        outcome.url = experiment.get_absolute_url()


@transaction.atomic
def discard(experiment: Experiment) -> None:
    """Only one that was stopped before its end."""
    if experiment.is_complete:
        raise UserError(f"The experiment “{experiment}” is complete.")
    require_idle(order_experiment(experiment))
    for run in experiment.runs.all():
        run.remove_predictions()
    experiment.delete()
    _remove_upload(experiment.plan["vectors"])


def _remove_upload(vectors: VectorSource | None) -> None:
    if vectors and "upload" in vectors:
        remove_uploads(vectors["upload"])


def run_records(experiment: Experiment) -> list[dict[str, Any]]:
    """Each finished run with its own score."""
    records = []
    for run in experiment.runs.all():
        tested = run.tested()
        records.append(
            {
                "Model": run.model,
                "Task": run.task_name,
                "Trained on": run.trained_on or "All",
                "Split": str(run.split or "Original"),
                "Collapsed": "yes" if run.is_collapsed else "no",
                "Seed": run.seed,
                "Epochs": run.fit and run.fit["chosen_epochs"],
                "Dev": run.fit and max(epoch["dev"] for epoch in run.fit["history"]),
                "Test": float(tested.task.measure(tested.truth, tested.answers)),
            }
        )
    return records
