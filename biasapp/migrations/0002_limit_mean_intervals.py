"""Cut the stored intervals of a mean WEAT at ±2, as those of new analyses are."""

from typing import Any

from django.db import migrations


def limit_intervals(apps: Any, _: Any) -> None:
    for analysis in apps.get_model("biasapp", "Analysis").objects.filter(format=1).only("findings").iterator(20):
        for mean in analysis.findings["aggregates"]:
            if mean["measure"] in ("weat", "weat_counts") and mean["interval"]:
                scores = [
                    result["value"]
                    for result in analysis.findings["results"]
                    if (result["measure"], result["period"]) == (mean["measure"], mean["period"]) and result["value"]
                ]
                low, high = mean["interval"]
                mean["interval"] = [max(low, min([-2.0, *scores])), min(high, max([2.0, *scores]))]
        analysis.save(update_fields=["findings"])


class Migration(migrations.Migration):
    dependencies = [("biasapp", "0001_initial")]
    operations = [migrations.RunPython(limit_intervals, migrations.RunPython.noop)]
