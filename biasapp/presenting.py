"""An analysis as charts over time, each with its table."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from biasapp.methods.specification import LISTS
from biasapp.models import Analysis
from parlascope import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_LEVEL_LABELS = 10


@dataclass(frozen=True)
class Measure:
    title: str
    axis: str
    reading: str


MEASURES = {
    "weat": Measure(
        "WEAT",
        "Effect size (higher: more bias)",
        "Above 0, {T1} lies nearer the first, favourable attributes than {T2} does. The p-value is one-sided.",
    ),
    "ect": Measure(
        "ECT",
        "Correlation (lower: more bias)",
        "At 1, {T1} and {T2} rank the attributes alike. ECT has no sign, so it cannot say who is favoured.",
    ),
    "cbt": Measure(
        "CBT",
        "t (higher: more bias)",
        "Above 0, {T1} occurs more with the first, favourable attributes than {T2} does. The p-value is two-sided.",
    ),
}


def measure_table(analysis: Analysis, measure: str) -> dict[str, Any]:
    findings, specification = analysis.findings, analysis.specification
    periods = [period["name"] for period in findings["periods"]]
    cells = {(cell["view"], cell["period"]): cell for cell in findings["results"] if cell["measure"] == measure}
    means = {mean["period"]: mean for mean in findings["aggregates"] if mean["measure"] == measure}
    search = reverse("corpus:search", args=[analysis.corpus_version.corpus_id])
    chair = "" if analysis.settings["with_chair"] else "without_chair=on&"
    spans = {period["name"]: f"start={period['start']}&end={period['end']}" for period in findings["periods"]}
    for cell in cells.values():
        cell["p_in_words"] = p_in_words(cell)
        cell["search_url"] = f"{search}?by=lemma&{spans[cell['period']]}&{chair}q="
        cell["range"] = (min(cell["by_seed"]), max(cell["by_seed"])) if len(cell["by_seed"]) > 1 else None
        cell["lists"] = [
            (name, cell["used"][name], _by_reason(cell["left_out"][name])) for name in LISTS if cell["used"]
        ]
    return {
        "key": measure,
        "title": MEASURES[measure].title,
        "reading": MEASURES[measure].reading.format(T1=specification.label("T1"), T2=specification.label("T2")),
        "rows": [(view, [cells[view, period] for period in periods]) for view in findings["views"]],
        "means": [means.get(period) for period in periods],
        "has_values": bool(means),
    }


def p_in_words(cell: dict[str, Any]) -> str | None:
    """Few targets allow few splits, and then even a p of 0 shows little."""
    p, splits = cell["p"], cell["splits"]
    if p is None:
        return None
    floor = max(0.001, 1 / (splits or math.inf))
    text = f"< {floor:.3f}" if p < floor - 1e-12 else f"= {p:.3f}"
    return f"p {text}" + (" (sampled)" if cell["is_p_exact"] is False else f" (only {splits} splits)" * (floor > 0.001))


def _by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    return {why: [word for word in left_out if left_out[word] == why] for why in sorted(set(left_out.values()))}


def draw_measure(figure: "Figure", analysis: Analysis, measure: str) -> None:
    """Each view on the left, and their mean on the right. A line breaks where a cell has no score."""
    table, periods = measure_table(analysis, measure), analysis.findings["periods"]
    places = range(len(periods))
    by_view, overall = figure.subplots(1, 2, sharex=True, sharey=True)
    lines = []
    for number, (_, cells) in enumerate(table["rows"]):
        values = [math.nan if cell["value"] is None else cell["value"] for cell in cells]
        lines += by_view.plot(places, values, color=charts.colour(number), marker=charts.marker(number))
    views = [
        view if any(c["value"] is not None for c in cells) else f"{view} (no score)" for view, cells in table["rows"]
    ]
    figure.legend(lines, views, loc="outside lower center", ncols=min(len(views), 5))

    overall.plot(places, [mean["value"] if mean else math.nan for mean in table["means"]], color="black")
    for place, mean in enumerate(table["means"]):
        if mean:
            margin = mean["ci"] and mean["ci"][1] - mean["value"]
            fill = "black" if mean["views"] == len(views) else "white"
            overall.errorbar(place, mean["value"], margin, color="black", marker="o", markerfacecolor=fill, capsize=4)

    by_view.set(title="Each view", ylabel=MEASURES[measure].axis, xlim=(-0.4, len(periods) - 0.6))
    overall.set_title("Mean with 95% interval (hollow: not all views)")
    labels = [period["name"] + "*" * (period["is_unstable"] and measure != "cbt") for period in periods]
    for axes in (by_view, overall):
        axes.set_xticks(places, labels, rotation=90 if len(labels) > MOST_LEVEL_LABELS else 0)
        if measure != "ect":
            axes.axhline(0, color="grey", linewidth=0.8, zorder=0.5)
    if analysis.is_invented:
        figure.suptitle("Invented data", x=0.99, ha="right", fontsize="small")
