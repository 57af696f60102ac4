from django.db import migrations, models


def copy_notes(apps, schema_editor):
    for dataset in apps.get_model("annotation", "Dataset").objects.only("notes"):
        dataset.notes_for_models = [note for note in dataset.notes if not note.startswith("The imported split is kept")]
        dataset.save(update_fields=["notes_for_models"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_card_ids_and_final_labels")]

    operations = [
        migrations.AddField("dataset", "notes_for_models", models.JSONField(default=list)),
        migrations.RunPython(copy_notes, migrations.RunPython.noop),
    ]
