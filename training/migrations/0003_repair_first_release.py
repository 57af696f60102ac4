"""Bring what version 0.1.0 stored up to format 2.

It calibrated a model by dividing the linear layer that is listed last, which in three architectures lies inside the
encoder. Such models are repaired, and what was computed from them is marked as needing a rerun.
"""

import json
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import migrations

from parlascope.safe_files import write_file

DAMAGED_LAYER = {
    "xlm-roberta": "roberta.encoder.layer.{last}.output.dense",
    "camembert": "roberta.encoder.layer.{last}.output.dense",
    "jina_embeddings_v3": "roberta.encoder.layers.{last}.mixer.out_proj",
}
HEAD = "classifier.out_proj"
# In the weights' own metadata, so that they are repaired once even if the database is restored and upgraded again.
REPAIRED = {"calibration": "repaired"}
UNDAMAGED_BASES = {
    "fasttext",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "classla/bcms-bertic",
    "EMBEDDIA/crosloengual-bert",
}
UNKNOWN_TRAINING_DATA = "Parlascope cannot tell what this model was trained on."
BUILT_IN_SCHEMES = {"six-level", "three-level"}
POLARITIES = {"six": [-1.0, -0.6, -0.2, 0.2, 0.6, 1.0], "three": [-1.0, 0.0, 1.0], "polarity": [-1.0, 1.0]}


def may_be_damaged(base):
    """For a model whose own files are gone. If its base's are too, we must assume the worst."""
    if base in UNDAMAGED_BASES:
        return False
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError, TypeError, KeyError):
        config = Path(base, "config.json") if Path(base).is_absolute() else try_to_load_from_cache(base, "config.json")
        return json.loads(Path(config).read_bytes())["model_type"] in DAMAGED_LAYER
    return True


def repair(folder, temperature):
    """Returns whether the model was damaged."""
    config = json.loads((folder / "config.json").read_bytes())
    if config["model_type"] not in DAMAGED_LAYER:
        return False
    from safetensors import safe_open
    from safetensors.numpy import save

    with safe_open(path := folder / "model.safetensors", "np") as file:
        metadata = file.metadata()
        if REPAIRED.items() <= metadata.items():
            return True
        weights = {name: file.get_tensor(name) for name in file.keys()}
    damaged = DAMAGED_LAYER[config["model_type"]].format(last=config["num_hidden_layers"] - 1)
    for kind in ("weight", "bias"):
        weights[f"{damaged}.{kind}"] *= temperature
        weights[f"{HEAD}.{kind}"] /= temperature
    write_file([save(weights, metadata | REPAIRED)], path)
    return True


def upgrade_models(apps, _):
    for classifier in apps.get_model("training", "Classifier").objects.filter(format=1):
        folder, classifier.format = settings.HOME / classifier.folder, 2
        if classifier.is_registered or classifier.base == "fasttext":
            is_damaged = False  # these keep their temperature beside their weights
        elif (folder / "model.safetensors").exists():
            is_damaged = repair(folder, classifier.temperature)
        elif is_damaged := may_be_damaged(classifier.base):
            classifier.format = 1  # which is refused, should the files come back
        classifier.has_unknown_training_data = any(each.startswith(UNKNOWN_TRAINING_DATA) for each in classifier.warnings)
        classifier.save(update_fields=["format", "has_unknown_training_data"])
        if is_damaged:
            for evaluation in classifier.evaluations.all():
                mark_runs(evaluation, evaluation.runs.all())
            classifier.scorings.update(is_miscalibrated=True)


def upgrade_experiments(apps, _):
    """A run now has the number of its base. Runs kept no weights, so damaged ones can only be marked."""
    for experiment in apps.get_model("training", "Experiment").objects.filter(format=1):
        plan, first = experiment.plan, 0
        # A plan numbers its main runs, then those on one parliament, then the re-splits, each of them base by base.
        for count in (len(plan["tasks"]) * plan["seeds"], len(plan["parliaments"]) * plan["seeds"], plan["resplits"]):
            for number in range(len(plan["bases"])):
                experiment.runs.filter(number__gte=first, number__lt=first + count).update(model_number=number)
                first += count
        for number, base in enumerate(plan["bases"]):
            if may_be_damaged(base):
                mark_runs(experiment, experiment.runs.filter(model_number=number))


def mark_runs(report, runs):
    if runs.update(is_miscalibrated=True):
        report.needs_rerun = True
        report.save(update_fields=["needs_rerun"])


def upgrade_reports(apps, _):
    """A table now has the kind of each column, and a model its number. Version 0.1.0 had only their names."""
    for report in apps.get_model("training", "Report").objects.filter(format=1):
        for table in report.content.get("tables", []):
            merged = ["sd"] if table["key"] == "transfer" else ["sd", "low", "high"]  # its columns are parliaments
            kinds = {f"{name} {kind}": kind for name in table["columns"] for kind in merged}
            kinds |= {"p": "p_value", "U": "statistic"}
            table["kinds"] = [kinds.get(name, "") for name in table["columns"]]
        numbers = dict(report.runs.values_list("model", "model_number"))
        for model in report.content.get("models", []):
            model["model_number"] = numbers[model.pop("model")]
        report.format = 2
        report.save(update_fields=["content", "format"])


def upgrade_scorings(apps, _):
    """Only the built-in schemes had a known polarity. An estimate named its study only in words."""
    for scoring in apps.get_model("training", "ScoredCorpus").objects.all():
        classifier = scoring.classifier
        scheme = classifier.dataset.study.scheme_definition
        levels = dict(scheme["levels"])
        level = next(iter(levels)) if classifier.task_name == "score" else classifier.task_name
        if scheme["name"] in BUILT_IN_SCHEMES and level in POLARITIES:
            polarity_of = dict(zip(dict.fromkeys(levels[level]), POLARITIES[level], strict=True))
            scoring.polarities = [polarity_of[name] for name in scoring.classes]
        studies = dict(classifier.evaluations.values_list("dataset__study", "dataset__study__name"))
        for estimate in scoring.estimates:
            estimate["study_id"] = study_in(estimate["source"], studies)
        scoring.save(update_fields=["polarities", "estimates"])


def study_in(source, studies):
    """None if a renamed study leaves it open. Only admins then see the estimate, until it is recalculated."""
    named = [
        pk
        for pk, name in studies.items()
        if source.endswith(f"” of {name}") or source.rpartition(", version ")[0] == f"the test split of {name}"
    ]
    candidates = named or list(studies)
    return candidates[0] if len(candidates) == 1 else None


class Migration(migrations.Migration):
    dependencies = [("training", "0002_reruns"), ("corpus", "0003_polarity_and_calibration")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (upgrade_models, upgrade_experiments, upgrade_reports, upgrade_scorings)
    ]
