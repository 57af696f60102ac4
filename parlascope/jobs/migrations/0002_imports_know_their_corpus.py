"""An import used to find its corpus by name when it ran. Only its title said whether it was meant to add to one."""

from django.db import migrations


def record_corpus(apps, _schema_editor):
    ids = dict(apps.get_model("corpus", "Corpus").objects.values_list("name", "pk"))
    for job in apps.get_model("jobs", "Job").objects.filter(kind="corpus-import"):
        job.params["adds_to"] = ids.get(job.params["name"]) if job.title.startswith("Add files") else None
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial"), ("corpus", "0001_initial")]
    operations = [migrations.RunPython(record_corpus, migrations.RunPython.noop)]
