import pytest

from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.attempt import execute
from parlascope.jobs.models import Job
from tests.support import corpus_order, write


def import_each(attempt):
    results = attempt.gather({name: corpus_order(name, [path], "en") for name, path in import_each.files.items()})
    with attempt.finishing() as outcome:
        outcome.result = {"parts": list(results)}


@pytest.fixture
def order(settings, tmp_path, monkeypatch):
    settings.JOB_KINDS = settings.JOB_KINDS | {"parent": (f"{__name__}.import_each", "data")}
    files = {name: write(tmp_path, f"{name}.csv", "text\nHello.") for name in "ABC"}
    monkeypatch.setattr(import_each, "files", files, raising=False)
    return services.JobOrder("parent", "Import three", {}, "three")


def work_on(job):
    execute(services.claim(job.pk))
    services.clean_up(job)


def states():
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


@pytest.fixture
def parent(db, order):
    job = services.enqueue(order, None)
    work_on(job)
    return job


def test_a_job_gives_up_its_worker_until_its_parts_are_done(parent, order):
    first, *others = parent.parts.order_by("pk")
    work_on(first)
    parent.refresh_from_db()
    assert parent.state == "in_parts"
    assert parent.stage == "1 of 3 parts are done"
    with pytest.raises(UserError, match="Another job is working on this"):
        services.enqueue(order, None)
    for part in others:
        work_on(part)
    assert states() == ["queued", "done", "done", "done"]


def test_the_sweep_wakes_a_job_whose_last_part_could_not(parent):
    for part in parent.parts.all():
        execute(services.claim(part.pk))
    assert states()[0] == "in_parts"
    services.sweep("bias")
    assert states()[0] == "queued"


def test_a_failed_part_fails_its_parent_and_stops_the_rest(parent):
    import_each.files["B"].write_text("")
    for part in parent.parts.order_by("pk")[:2]:
        work_on(part)
    assert states() == ["failed", "done", "failed", "cancelled"]
    assert "B.csv" in Job.objects.get(pk=parent.pk).error


def test_cancelling_reaches_the_parts(parent):
    services.cancel(parent)
    assert states() == ["cancelled"] * 4


def test_a_command_runs_the_parts_itself(transactional_db, order):
    work_on(job := services.create(order, None))
    assert Job.objects.get(pk=job.pk).result == {"parts": ["A", "B", "C"]}
    assert Corpus.objects.count() == 3
