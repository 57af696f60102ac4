from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone
from kombu import Connection

from annotation.models import Item, Study
from annotation.sampling import samples
from parlascope.corpus.models import Corpus
from parlascope.errors import UserError
from parlascope.jobs import services, worker
from parlascope.jobs.attempt import Attempt, SupersededError, execute
from parlascope.jobs.models import Job
from tests.support import corpus_order, sample_order, write

pytestmark = pytest.mark.django_db


@pytest.fixture
def job(tmp_path):
    return services.enqueue(corpus_order("C", [write(tmp_path, "t.csv", "text\nHello.")], "en"), None)


def state(job):
    return Job.objects.get(pk=job.pk).state


def stop_heartbeats():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    services.release_dead_jobs()


def test_a_job_is_claimed_once_however_many_messages_come(job):
    assert [bool(services.claim(job.pk)) for _ in range(4)] == [True, False, False, False]


def test_only_an_idle_worker_sends_an_old_message_again(job, monkeypatch):
    sent, ages = [], worker.resend_ages(concurrency=1)
    monkeypatch.setattr(services, "send", lambda _: sent.append(turn))
    Job.objects.update(sent_at=timezone.now() - timedelta(hours=1))
    for turn, state in enumerate(["starting", "busy", "idle", "busy", "busy", "idle", "idle"]):  # noqa: B007
        monkeypatch.setattr(worker, "_busy_threads", {1} if state == "busy" else set())
        services.sweep(job.queue, next(ages))
    assert sent == [0, 6]


def test_the_sqlite_broker_polls_at_the_interval_that_we_set(tmp_path, monkeypatch):
    pauses = set()
    monkeypatch.setattr(worker.SqliteTransport, "polling_interval", 1)  # restores it afterwards
    monkeypatch.setattr("kombu.transport.virtual.base.sleep", pauses.add)
    worker.set_polling_interval(0.01)
    with Connection(f"sqla+sqlite:///{tmp_path}/broker.sqlite3") as broker, pytest.raises(TimeoutError):
        broker.drain_events(timeout=0.2)
    assert pauses == {0.01}


def test_two_jobs_cannot_create_the_same_thing(job, tmp_path):
    again = corpus_order("C", [tmp_path], "en")
    with pytest.raises(UserError, match="Another job is working on this: Import the corpus “C”"):
        services.enqueue(again, None)
    services.cancel(job)
    assert services.enqueue(again, None).state == "queued"


def test_a_cancelled_job_publishes_nothing(job):
    attempt = Attempt(services.claim(job.pk))
    services.cancel(job)
    with pytest.raises(SupersededError), attempt.finishing():
        Corpus.objects.create(name="C")
    assert state(job) == "cancelled"
    assert Corpus.objects.count() == 0


def test_an_attempt_that_was_taken_for_dead_cannot_apply_the_job_again(job):
    first = services.claim(job.pk)
    stop_heartbeats()
    second = services.claim(job.pk)
    execute(first)
    assert state(job) == "running"
    assert Corpus.objects.count() == 0
    execute(second)
    assert state(job) == "done"
    assert Corpus.objects.count() == 1


def test_a_job_that_keeps_killing_its_worker_is_given_up(job):
    for _ in range(services.MAX_DEATHS):
        assert services.claim(job.pk)
        stop_heartbeats()
    assert state(job) == "crashed"


def test_clean_shutdowns_do_not_count_against_a_job(job):
    for _ in range(services.MAX_DEATHS + 1):
        services.release(services.claim(job.pk), died=False)
    assert state(job) == "queued"


def test_files_are_taken_back_when_the_last_transaction_fails(job, tmp_path):
    attempt = Attempt(services.claim(job.pk))
    place = attempt.publish(write(attempt.scratch, "made/file", "").parent, "corpora")
    with pytest.raises(ZeroDivisionError), attempt.finishing():
        Corpus.objects.create(name=str(1 / 0))
    assert state(job) == "running"
    assert not (settings.HOME / place).exists()


def test_a_half_built_study_is_invisible_and_is_replaced_by_the_next_attempt(corpus, monkeypatch):
    job = services.enqueue(sample_order("S", [corpus]), None)
    with monkeypatch.context() as patch:
        patch.setattr(samples, "publish", lambda *_: None)  # as if it were killed just before
        execute(services.claim(job.pk))
    assert Study.objects.live().count() == 0
    assert Item.objects.count() == 60
    stop_heartbeats()
    execute(services.claim(job.pk))
    assert Study.objects.live().count() == 1
    assert Study.objects.count() == 1
    assert Item.objects.count() == 60


def test_a_full_disk_is_explained(job, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Attempt, "publish", fail)
    execute(services.claim(job.pk))
    assert "disk that holds the data folder is full" in Job.objects.get().error


def test_a_job_is_seen_by_its_owner_and_by_admins(job, client, cast):
    Job.objects.update(owner=cast.lead)
    for user, status in [(cast.lead, 200), (cast.admin, 200), (cast.outsider, 404)]:
        client.force_login(user)
        assert client.get(job.get_absolute_url()).status_code == status
    client.force_login(cast.lead)
    assert "no worker is running" in client.get(job.get_absolute_url()).text


def test_a_job_that_ends_before_its_page_is_shown_leads_on_to_its_result(job, client, cast):
    execute(services.claim(job.pk))
    client.force_login(cast.admin)
    assert client.get(job.get_absolute_url()).url == Corpus.objects.get().get_absolute_url()
