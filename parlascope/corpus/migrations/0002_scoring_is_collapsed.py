from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('corpus', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='scoring',
            name='is_collapsed',
            field=models.BooleanField(default=False),
        ),
    ]
