"""Scores from period to period, with their intervals and the controls' bands behind them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from biasapp.charting import Chart, mark_periods, places_of, upright_height
from biasapp.presenting import Grid
from parlascope import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Records = Sequence[dict[str, Any] | None]

BANDS: dict[str, tuple[str, float, dict[str, Any]]] = {
    "random_band": ("Random targets", 0.8, {"facecolor": "#dcdcdc", "linewidth": 0}),
    "shuffled_band": (
        "Shuffled speeches",
        0.45,
        {"facecolor": "#fbe3b3", "edgecolor": "#b87a00", "hatch": "////", "linewidth": 0},
    ),
}
LABELS_A_ROW = 8
PANELS_A_ROW, MOST_PERIODS_IN_A_SMALL_PANEL = 4, 10


def mean_chart(grid: Grid) -> Chart:
    """The paper's Figures 5a, 5c and 6, or the single line of a measure without views."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        records: Records = grid.means if grid.has_means else next(iter(grid.views.values()))
        is_partial = [bool(record and record.get("views", 1) < len(grid.views)) for record in records]
        _draw_series(axes, grid, records, is_partial, LABELS_A_ROW)
        axes.set_ylabel(grid.measure.axis)
        _finish(
            figure,
            grid,
            records,
            "Mean with 95% interval" if grid.has_means else "Score with 95% interval",
            any(is_partial),
        )

    title = grid.measure.title + ", mean over views" * grid.has_means
    return Chart(
        f"{grid.key} mean", 6.6, 4 + upright_height(grid.analysis, LABELS_A_ROW), draw, grid.analysis.is_invented, title
    )


def views_chart(grid: Grid) -> Chart:
    """The paper's Figures 5b and 5e, with a panel for each view."""
    most = PANELS_A_ROW if len(grid.periods) <= MOST_PERIODS_IN_A_SMALL_PANEL else 2
    columns = min(len(grid.views), most)
    rows = math.ceil(len(grid.views) / columns)
    labels_a_row = 2 * LABELS_A_ROW // columns
    height = 1.5 + rows * (2.3 + upright_height(grid.analysis, labels_a_row))

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for axes, (view, cells) in zip(panels, grid.views.items(), strict=False):
            _draw_series(axes, grid, cells, [False] * len(cells), labels_a_row)
            axes.set_title(view[:30], fontsize="medium")
            if all(cell["value"] is None for cell in cells):
                axes.text(0.5, 0.85, "No score", transform=axes.transAxes, ha="center", color="#555555")
        for axes in panels[len(grid.views) :]:
            axes.remove()
        figure.supylabel(grid.measure.axis, fontsize="medium")
        every_cell = [cell for cells in grid.views.values() for cell in cells]
        _finish(figure, grid, every_cell, "Score with 95% interval over terms", has_hollow=False)

    return Chart(f"{grid.key} by view", 10.5, height, draw, grid.analysis.is_invented, grid.measure.title)


def _draw_series(axes: Any, grid: Grid, records: Records, is_hollow: list[bool], labels_a_row: int) -> None:
    """A line breaks at a period without a score, and groups that are no periods are not joined at all."""
    analysis, colour = grid.analysis, charts.colour(0)
    places = places_of(analysis)
    line = [math.nan] * (places[-1] + 1)
    for place, record, hollow in zip(places, records, is_hollow, strict=True):
        if record and record["value"] is not None:
            line[place] = record["value"]
            for layer, (key, (_, width, style)) in enumerate(BANDS.items()):
                if band := record[key]:
                    axes.fill_between([place - width / 2, place + width / 2], *band, zorder=0.1 + layer / 10, **style)
            if record["interval"]:
                axes.plot([place, place], record["interval"], color=colour, marker="_", linewidth=1.2)
            axes.plot(
                place, record["value"], "o", color=colour, markerfacecolor="white" if hollow else colour, zorder=3
            )
    if analysis.design.is_timeline:
        axes.plot(line, color=colour)
    if not grid.measure.is_lower_more_biased:
        axes.axhline(0, color="#555555", linewidth=0.8, zorder=0.6)
    mark_periods(axes, analysis, labels_a_row, marks_unstable=grid.measure.uses_vectors)


def _finish(figure: "Figure", grid: Grid, records: Records, point_label: str, has_hollow: bool) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    # An interval over two or three views can reach far beyond what any score could be.
    axes, limit = figure.axes[0], 1.08 * grid.measure.limit
    scores = [abs(record["value"]) for record in records if record and record["value"] is not None]
    limit = max([limit, *(1.08 * score for score in scores)])
    axes.set_ylim(max(axes.get_ylim()[0], -limit), min(axes.get_ylim()[1], limit))

    colour = charts.colour(0)
    entries: dict[str, Any] = {point_label: Line2D([], [], color=colour, marker="o")}
    if has_hollow:
        entries["Not all views"] = Line2D([], [], color=colour, marker="o", markerfacecolor="white", linestyle="")
    for key, (label, _, style) in BANDS.items():
        if any(record and record[key] for record in records):
            entries[label] = Patch(**style)
    if grid.has_unstable_vectors:
        entries["* Under 5 million words"] = Patch(visible=False)
    columns = 3 if figure.get_figwidth() < 8 else 5
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, fontsize="small")
