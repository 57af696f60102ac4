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
    settings.JOB_KINDS = settings.JOB_KINDS | {"whole": (f"{__name__}.import_each", "data")}
    files = {name: write(tmp_path, f"{name}.csv", "text\nHello.") for name in "ABC"}
    monkeypatch.setattr(import_each, "files", files, raising=False)
    return services.JobOrder("whole", "Import three", {}, "The three")


def work_on(job):
    execute(services.claim(job.pk))
    services.tidy(job)


def states():
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


@pytest.fixture
def whole(db, order):
    job = services.enqueue(order, None)
    work_on(job)
    return job


def test_a_job_gives_up_its_worker_until_its_parts_are_done(whole, order):
    first, *others = whole.parts.order_by("pk")
    work_on(first)
    whole.refresh_from_db()
    assert (whole.state, whole.stage) == ("in_parts", "1 of 3 parts are done")
    with pytest.raises(UserError, match="being made by another job"):
        services.enqueue(order, None)
    for part in others:
        work_on(part)
    assert states() == ["queued", "done", "done", "done"]


def test_the_sweep_wakes_a_job_whose_last_part_could_not(whole):
    for part in whole.parts.all():
        execute(services.claim(part.pk))
    assert states()[0] == "in_parts"
    services.sweep("bias")
    assert states()[0] == "queued"


def test_a_failed_part_fails_the_whole_and_stops_the_rest(whole):
    import_each.files["B"].write_text("")
    for part in whole.parts.order_by("pk")[:2]:
        work_on(part)
    assert states() == ["failed", "done", "failed", "cancelled"]
    assert "B.csv" in Job.objects.get(pk=whole.pk).error


def test_cancelling_reaches_the_parts(whole):
    services.cancel(whole)
    assert states() == ["cancelled"] * 4


def test_a_command_runs_the_parts_itself(transactional_db, order):
    work_on(job := services.create(order, None))
    assert Job.objects.get(pk=job.pk).result == {"parts": ["A", "B", "C"]}
    assert Corpus.objects.count() == 3
