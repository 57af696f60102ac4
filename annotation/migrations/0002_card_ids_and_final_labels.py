import random
import secrets
from bisect import bisect_right

from django.db import migrations, models
from django.db.models import Count, Max, Q

PLACE_BITS, ROUND_BITS = 6, 44


def keep_plain_card_ids(apps, schema_editor):
    """Browsers may hold unsent answers that name an assignment by its own id."""
    last = apps.get_model("annotation", "Assignment").objects.aggregate(last=Max("pk"))["last"]
    apps.get_model("annotation", "Study").objects.update(last_plain_card_id=last or 0)


def hide_check_items(apps, schema_editor):
    """A check item had the very position of the sentence before it. Move it into the gap after that one."""
    assignments = apps.get_model("annotation", "Assignment").objects
    checks = assignments.filter(item__round__kind="check", label=None)
    generator = random.Random(1)
    for coder in set(checks.values_list("coder", flat=True)):
        taken = sorted(assignments.filter(coder=coder, item__answer=None).values_list("position", flat=True))
        for check in list(checks.filter(coder=coder)):
            start = (check.position >> PLACE_BITS) + 1
            end_of_round = ((check.position >> ROUND_BITS) + 1) << ROUND_BITS
            following = taken[bisect_right(taken, (start << PLACE_BITS) - 1) :][:1]
            end = max(min([*following, end_of_round]) >> PLACE_BITS, start + 1)
            assignments.filter(pk=check.pk).update(position=generator.randrange(start, end) << PLACE_BITS)


def open_disagreements_behind_skips(apps, schema_editor):
    """A skip kept the other annotators' disagreement from reconciliation."""
    items = apps.get_model("annotation", "Item").objects
    current = apps.get_model("annotation", "Assignment").objects.filter(is_withdrawn=False)
    skipped = items.filter(pk__in=current.filter(is_skipped=True).values("item"), answer=None)
    for item, scheme in list(skipped.values_list("pk", "study__scheme_definition")):
        labels = set(current.filter(item=item, is_skipped=False).values_list("label", flat=True))
        if None not in labels and len(labels) > 1:
            main_classes = dict(scheme["levels"])[scheme["main"]]
            classes = {main for label, main in zip(scheme["labels"], main_classes) if label["name"] in labels}
            items.filter(pk=item).update(disagreement="hard" if len(classes) > 1 else "soft")


def seal_compared_labels(apps, schema_editor):
    """Reconciling sealed only the labels of the person at the keyboard."""
    current = apps.get_model("annotation", "Assignment").objects.filter(is_withdrawn=False, label__isnull=False)
    decisions = apps.get_model("annotation", "Reconciliation").objects.exclude(user=None)
    for study, decided_at in decisions.order_by().values_list("item__study").annotate(Max("created_at")):
        earlier = current.filter(Q(labelled_at=None) | Q(labelled_at__lte=decided_at), coder__study=study)
        compared = earlier.values("item").annotate(labels=Count("pk")).filter(labels__gt=1).values("item")
        earlier.filter(item__in=compared).update(is_sealed=True)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("study", "card_key", models.CharField(default=secrets.token_hex, max_length=64)),
        migrations.AddField("study", "last_plain_card_id", models.BigIntegerField(default=0)),
        migrations.RunPython(keep_plain_card_ids, migrations.RunPython.noop),
        migrations.RunPython(hide_check_items, migrations.RunPython.noop),
        migrations.RunPython(open_disagreements_behind_skips, migrations.RunPython.noop),
        migrations.RunPython(seal_compared_labels, migrations.RunPython.noop),
    ]
