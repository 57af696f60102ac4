import json
import shutil
import sqlite3
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation.models import Assignment
from parlascope.errors import UserError
from parlascope.jobs.models import Job
from parlascope.ops import snapshots, upgrades
from tests.deployment.conftest import Installation
from tests.support import answer, label_item, serving, write

pytestmark = pytest.mark.django_db(transaction=True)


def dump_of(folder):
    with sqlite3.connect(folder / "parlascope.sqlite3") as database:
        own = ("annotation_", "accounts_", "corpus_", "jobs_job")
        return sorted(line for line in database.iterdump() if line.removeprefix('INSERT INTO "').startswith(own))


def test_a_restore_gives_back_every_row_and_file_and_overwrites_nothing(study, command, tmp_path):
    label_item(study.items.get(number=1), "Negative", "Positive")
    command("backup", backup := tmp_path / "backup.zip")
    assert backup.stat().st_mode & 0o077 == 0
    (restored := Installation(tmp_path / "restored")).home.mkdir(mode=0o755)
    assert "damaged or incomplete" in restored(
        "restore", write(tmp_path, "cut.zip", backup.read_bytes()[:-99]), fails=True
    )
    restored("restore", backup)
    assert restored.home.stat().st_mode & 0o007 == 0
    assert dump_of(restored.home) == dump_of(settings.HOME)
    assert "Hits: 0" not in restored("corpus", "search", "Small", "the")
    assert "never overwrites" in restored("restore", backup, fails=True)


def test_a_waiting_upload_is_imported_after_a_restore_and_an_empty_installation_replaces_no_backup(
    cast, client, command, tmp_path
):
    client.force_login(cast.lead)
    client.post("/api/studies/import/", {"name": "S", "file": SimpleUploadedFile("t.csv", b"text\nHello.")})
    command("backup", backup := tmp_path / "backup.zip")
    assert zipfile.ZipFile(backup).read("database/django_session.jsonl") == b""
    restored = Installation(tmp_path / "restored")
    with serving(PARLASCOPE_HOME=str(restored.home)):
        assert "has no data" in restored("backup", backup, fails=True)
    restored("restore", backup)
    shutil.rmtree(settings.HOME / "uploads")
    with restored.running("worker", "--queue", "data"):
        assert restored("job", "wait", Job.objects.get().pk, "--json")["result"]["items"] == 1


def test_a_waiting_upload_is_imported_after_the_data_folder_has_moved(cast, client, tmp_path):
    client.force_login(cast.lead)
    table = SimpleUploadedFile("t.csv", b"text\nHello.")
    client.post("/api/corpora/", {"name": "C", "language": "en", "files": table})
    moved = Installation(tmp_path / "moved")
    subprocess.run(["cp", "-R", settings.HOME, moved.home], check=True)  # in this process, it would drop SQLite locks
    shutil.rmtree(settings.HOME / "uploads")
    with moved.running("worker", "--queue", "data"):
        assert moved("job", "wait", Job.objects.get().pk, "--json")["result"] == {"corpus": "C"}


@pytest.mark.parametrize(
    ("manifest", "message"),
    [('{"format": 2}', "is stored in format 2"), ("[]", "not a backup"), ("[" * 100_000, "nested too deeply")],
    ids=["newer", "foreign", "deep"],
)
def test_a_backup_of_an_unknown_format_is_refused(command, tmp_path, manifest, message):
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("manifest.json", manifest)
    assert message in command("restore", tmp_path / "b.zip", fails=True)


def test_a_backup_is_consistent_and_blocks_no_annotator(study, tmp_path, monkeypatch):
    waiting = list(Assignment.objects.all())

    def label_one():
        answer(waiting.pop(), "Negative")
        connection.close()

    class LabelsArriveMeanwhile(zipfile.ZipFile):
        def open(self, name, mode="r", *more, **options):
            if mode == "w" and waiting:
                elsewhere.submit(label_one).result(timeout=5)
            return super().open(name, mode, *more, **options)

    with ThreadPoolExecutor(1) as elsewhere, LabelsArriveMeanwhile(tmp_path / "b.zip", "w") as archive:
        counts = snapshots.write_tables(archive, snapshots.applied_migrations())
        labelled = archive.read("database/annotation_assignment.jsonl").count(b'"Negative"')
    assert labelled == counts["annotation_revision"] <= 1 < 10 < Assignment.objects.exclude(label=None).count()


def test_an_upgrade_first_backs_up_the_old_tables_and_a_downgrade_is_refused(study, command, tmp_path):
    from django.core.management import call_command
    from django.db.migrations.recorder import MigrationRecorder

    call_command("migrate", "training", "zero", verbosity=0)
    Installation(settings.HOME)("migrate")
    (copy,) = (settings.HOME / "backups").iterdir()
    manifest = json.loads(zipfile.ZipFile(copy).read("manifest.json"))
    assert manifest["rows"]["annotation_item"] == 60
    assert "training_classifier" not in manifest["rows"]
    restored = Installation(tmp_path / "restored")
    restored("restore", copy)
    assert restored("model", "list", "--json") == []
    assert restored("study", "list", "--json")[0]["items"] == 60

    MigrationRecorder(connection).record_applied("annotation", "9999_later")
    with pytest.raises(UserError, match="from a newer version"):
        upgrades.migrate_if_needed()
    MigrationRecorder(connection).record_unapplied("annotation", "9999_later")
