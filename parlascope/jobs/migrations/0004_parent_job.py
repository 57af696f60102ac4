from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_lock_keys")]
    operations = [
        migrations.RemoveConstraint("job", "one_part_a_name"),
        migrations.RenameField("job", "whole", "parent"),
        migrations.AddConstraint(
            "job", models.UniqueConstraint(fields=["parent", "part_name"], name="one_part_for_each_name")
        ),
    ]
