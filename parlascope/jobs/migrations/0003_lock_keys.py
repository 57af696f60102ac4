"""A job's lock was an English sentence, and is now a key."""

from django.db import migrations, models

LOCKS = {
    "demo": "demo",
    "corpus-import": "corpus:{name}",
    "sample-draw": "study:{name}",
    "study-import": "study:{name}",
    "round-validation": "round:{study}",
    "round-further": "round:{study}",
    "round-uncertain": "round:{study}",
    "model-train": "model:{name}",
    "model-register": "model:{name}",
    "model-evaluate": "test:{classifier}:{dataset}",
    "experiment": "experiment:{experiment}",
    "scoring": "scoring:{scoring}",
    "scoring-estimate": "estimate:{scoring}",
    "bias-analysis": "analysis:{name}",
}


def make_keys(apps, _):
    for job in apps.get_model("jobs", "Job").objects.exclude(lock=None):
        job.lock = LOCKS[job.kind].format(**job.params)
        job.save(update_fields=["lock"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_imports_know_their_corpus")]
    operations = [
        migrations.RemoveConstraint("job", "one_job_a_subject"),
        migrations.RenameField("job", "subject", "lock"),
        migrations.AddConstraint(
            "job",
            models.UniqueConstraint(
                fields=["lock"],
                condition=models.Q(state__in=("queued", "running", "in_parts")),
                name="one_job_for_each_lock",
            ),
        ),
        migrations.RunPython(make_keys, migrations.RunPython.noop),
    ]
