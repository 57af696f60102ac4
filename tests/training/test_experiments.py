import io
import zipfile

import polars as pl
import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.exports.datasets import freeze
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.models import Job
from tests.support import import_study, run, work_through, write_jsonl
from tests.training.conftest import train
from training.classifiers import fit
from training.experiments import services as experiments
from training.experiments.plans import Plan, parliaments_to_train_on
from training.methods.task import DivergedError
from training.models import Experiment


@pytest.fixture
def two_parliaments(dataset, cast, tmp_path):
    rows = dataset.rows().select("sentence", "annotator1", "annotator2", "split", country=pl.Series(["HR", "RS"] * 150))
    return freeze(import_study(write_jsonl(tmp_path, "two.jsonl", rows.to_dicts()), lead=cast.lead))


def begin(dataset, **plan):
    return experiments.begin_experiment("E", dataset, Plan(["fasttext"], **plan), None)


def test_one_form_gives_every_table_and_figure(two_parliaments, client, cast):
    client.force_login(cast.lead)
    form = {"name": "E", "source": f"dataset-{two_parliaments.pk}", "bases": "fasttext", "tasks": ["three", "two"]}
    client.post("/models/experiments/new/", form | {"seeds": 2, "by_parliament": "on", "resplits": 1, "epochs": 5})
    work_through()
    experiment = Experiment.objects.get()
    assert experiment.runs.count() == 2 * 2 + 2 * 2 + 1
    tables = {table.key: table.frame() for table in experiment.tables}
    assert set(tables) == {
        *("models-three", "models-two", "transfer", "parliaments", "reduced", "resplits", "classes", "calibration"),
        *("annotators-three", "annotators-two"),
    }
    alone = experiment.runs.filter(trained_on="HR").first()
    assert alone.fit["sentences"] == two_parliaments.rows().filter(country="HR", split="train").height
    same = [train(two_parliaments, "fasttext", str(seed), seed=seed, epochs=5).test["macro_f1"] for seed in (1, 2)]
    assert tables["models-three"]["macro-F1"][0] == pytest.approx(sum(same) / 2)

    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/models/reports/{experiment.pk}/all.zip").getvalue()))
    starts = {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}
    for figure in ("runs", "calibration", "confusion-1"):
        assert all(archive.read(f"figures/{figure}.{kind}").startswith(start) for kind, start in starts.items())
    assert pl.read_csv(archive.read("tables/transfer.csv")).drop("Table", "Note").equals(tables["transfer"])
    assert rb"$\pm$" in archive.read("tables/models-three.tex")

    for labelled, counts in enumerate(experiment.content["models"][0]["confusion"]):
        for predicted, count in enumerate(counts):
            cell = client.get(f"/models/reports/{experiment.pk}/cell/0/{labelled}/{predicted}/").context["page"]
            assert sum(row["runs"] for row in cell) == count


def test_a_stopped_experiment_keeps_its_runs_and_does_only_the_rest(dataset, client, cast):
    experiment = begin(dataset, tasks=["three"], seeds=3, epochs=1)
    job = services.enqueue(experiments.order_experiment(experiment), cast.lead)
    work_through(limit=2)
    services.cancel(job)
    client.force_login(cast.lead)
    assert "1 of 3 runs are done" in client.get(experiment.get_absolute_url()).text
    client.post(experiment.get_absolute_url())
    work_through()
    assert Job.objects.filter(kind="experiment-run", state="done").count() == 3
    assert Experiment.objects.get().tables[0].frame()["Runs"][0] == 3


@pytest.mark.django_db(transaction=True)
def test_uploaded_vectors_outlive_a_cancelled_job_and_are_then_removed(dataset, client, cast):
    client.force_login(cast.lead)
    form = {"name": "E", "dataset": dataset.pk, "bases": "fasttext", "seeds": 1, "epochs": 1}
    client.post("/api/experiments/", form | {"vectors": SimpleUploadedFile("v.vec", b"1 2\ncondemn 1 0\n")})
    services.cancel(Job.objects.get(kind="experiment"))
    upload = settings.HOME / Experiment.objects.get().plan["vectors"]["file"]
    run(experiments.order_experiment(Experiment.objects.get()))
    assert Experiment.objects.get().runs.get().model == "fastText with vectors"
    assert not upload.exists()


def test_a_diverged_run_counts_as_collapsed_and_spares_the_others(dataset, monkeypatch):
    def diverge_once(attempt, data, base, seed, *options, train=fit.train):
        if seed == 2:
            raise DivergedError
        return train(attempt, data, base, seed, *options)

    monkeypatch.setattr(fit, "train", diverge_once)
    run(experiments.order_experiment(begin(dataset, tasks=["three"], seeds=2, resplits=2, epochs=10)))
    tables = {table.key: table.frame() for table in Experiment.objects.get().tables}
    assert tables["models-three"].select("Runs", "Collapsed runs").row(0) == (1, 1)
    assert tables["resplits"]["Collapsed runs"][0] == 1


def test_a_mistyped_base_is_found_before_any_run(dataset):
    plan = Plan(["fasttext", "nobody/no-such-model"], ["three"], epochs=3)
    with pytest.raises(UserError, match="could not be downloaded"):
        run(experiments.order_experiment(experiments.begin_experiment("E", dataset, plan, None)))
    assert not Experiment.objects.get().runs.exists()
    assert list(map(plan.epochs_for, plan.bases)) == [None, 3]


def test_a_warning_is_given_once_and_names_its_tasks_unless_it_concerns_all(db, data):
    dataset = freeze(import_study(data / "labelled/parlasent-bcs.jsonl"))
    warnings = begin(dataset, tasks=["three", "two", "six"]).warnings
    assert len(warnings) == len(set(warnings))
    assert any(each.startswith("For the task six: 175 sentences have no final label") for each in warnings)


def test_an_experiment_that_cannot_work_is_refused_before_any_run(dataset):
    with pytest.raises(UserError, match="needs two with"):
        parliaments_to_train_on(dataset)
    with pytest.raises(UserError, match="1,100 runs"):
        begin(dataset, tasks=["three"], seeds=1100)
    assert not Experiment.objects.exists()


def test_an_experiment_that_failed_before_any_run_does_not_block_its_name(dataset, client, cast):
    client.force_login(cast.lead)
    form = {"name": "E", "source": f"dataset-{dataset.pk}", "tasks": "three", "seeds": 2, "resplits": 0, "epochs": 1}
    client.post("/models/experiments/new/", form | {"other": "nobody/no-such-model"})
    assert (
        "Another job is working on this" in client.post("/models/experiments/new/", form | {"bases": "fasttext"}).text
    )
    work_through()
    client.post("/models/experiments/new/", form | {"bases": "fasttext"})
    work_through(limit=2)
    assert Experiment.objects.get().runs.count() == 1
    assert "Resume or discard it" in client.post("/models/experiments/new/", form | {"bases": "fasttext"}).text
