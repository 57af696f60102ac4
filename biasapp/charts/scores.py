"""Scores from period to period, with their intervals and the controls' bands behind them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from biasapp.charts.chart import Chart, mark_periods, places_of, short_labels, vertical_label_height
from biasapp.results.grids import Grid
from parlascope.ui import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Records = Sequence[dict[str, Any] | None]
Limits = tuple[float, float]

BANDS: dict[str, tuple[str, float, dict[str, Any]]] = {
    "random_band": ("Random targets", 0.8, {"facecolor": "#dcdcdc", "linewidth": 0}),
    "shuffled_band": (
        "Shuffled speeches",
        0.45,
        {"facecolor": "#fbe3b3", "edgecolor": "#b87a00", "hatch": "////", "linewidth": 0},
    ),
}
LABELS_PER_ROW = 8
PANELS_PER_ROW, MAX_PERIODS_IN_A_SMALL_PANEL = 4, 10


def mean_chart(grid: Grid) -> Chart:
    """The paper's Figures 5a, 5c and 6, or the single line of a measure without views."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        records: Records = grid.means if grid.has_means else next(iter(grid.views.values()))
        is_partial = [bool(record and record.get("views", len(grid.views)) < len(grid.views)) for record in records]
        limits = _limits(grid, records)
        _draw_series(axes, grid, records, is_partial, LABELS_PER_ROW, limits)
        axes.set_ylabel(grid.measure.axis)
        _add_legend(figure, grid, records, "Mean" if grid.has_means else "Score", any(is_partial), limits)

    title = f"{grid.measure.title}, mean over views" if grid.has_means else grid.measure.title
    height = 3.7 + vertical_label_height(grid.analysis, LABELS_PER_ROW)
    return Chart(f"{grid.key} mean", 6.6, height, draw, grid.analysis.is_invented, grid.notes, title)


def views_chart(grid: Grid) -> Chart:
    """The paper's Figures 5b and 5e, with a panel for each view."""
    limit = PANELS_PER_ROW if len(grid.periods) <= MAX_PERIODS_IN_A_SMALL_PANEL else 2
    columns = min(len(grid.views), limit)
    rows = math.ceil(len(grid.views) / columns)
    labels_per_row = 2 * LABELS_PER_ROW // columns
    height = 1.2 + rows * (2.3 + vertical_label_height(grid.analysis, labels_per_row))

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        every_cell = [cell for cells in grid.views.values() for cell in cells]
        limits = _limits(grid, every_cell)
        for axes, title, cells in zip(panels, short_labels(list(grid.views), 26), grid.views.values(), strict=False):
            _draw_series(axes, grid, cells, [False] * len(cells), labels_per_row, limits)
            axes.set_title(title, fontsize="medium")
            if all(cell["value"] is None for cell in cells):
                axes.text(0.5, 0.85, "No score", transform=axes.transAxes, ha="center", color="#555555")
        for axes in panels[len(grid.views) :]:
            axes.remove()
        figure.supylabel(grid.measure.axis, fontsize="medium")
        _add_legend(figure, grid, every_cell, "Score", False, limits)

    return Chart(f"{grid.key} by view", 10.5, height, draw, grid.analysis.is_invented, grid.notes, grid.measure.title)


def _limits(grid: Grid, records: Records) -> Limits:
    """The axis always shows a good part of the scale, and one wide interval must not flatten all the scores."""
    scored = [record for record in records if record and record["value"] is not None]
    shown = [*grid.measure.min_axis, *(record["value"] for record in scored)]
    shown += [end for record in scored for band in BANDS for end in record[band] or []]
    reach = max(shown) - min(shown)
    ends = [end for record in scored for end in record["interval"] or []]
    low = max(min(shown + ends), min(shown) - reach)
    high = min(max(shown + ends), max(shown) + reach)
    return low, high


def _draw_series(
    axes: Any, grid: Grid, records: Records, is_hollow: list[bool], labels_per_row: int, limits: Limits
) -> None:
    """A line breaks at a period without a score, and parties or parliaments are not joined at all."""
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
                _draw_interval(axes, place, record["interval"], limits)
            axes.plot(
                place, record["value"], "o", color=colour, markerfacecolor="white" if hollow else colour, zorder=3
            )
    if analysis.design.is_timeline:
        axes.plot(line, color=colour)
    if not grid.measure.is_lower_more_biased:
        axes.axhline(0, color="#555555", linewidth=0.8, zorder=0.6)
    margin = 0.06 * (limits[1] - limits[0])
    axes.set_ylim(limits[0] - margin, limits[1] + margin)
    mark_periods(axes, analysis, labels_per_row, marks_unstable=grid.measure.uses_vectors)


def _draw_interval(axes: Any, place: int, interval: list[float], limits: Limits) -> None:
    """An end beyond the axis is an arrow."""
    colour, ends = charts.colour(0), [max(interval[0], limits[0]), min(interval[1], limits[1])]
    axes.plot([place, place], ends, color=colour, linewidth=1.2)
    for end, real_end, arrow in zip(ends, interval, "v^", strict=True):
        axes.plot(place, end, color=colour, marker="_" if end == real_end else arrow)


def _add_legend(figure: "Figure", grid: Grid, records: Records, point: str, has_hollow: bool, limits: Limits) -> None:
    """It names only what is drawn."""
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    colour = charts.colour(0)
    entries: dict[str, Any] = {point: Line2D([], [], color=colour, marker="o", linestyle="")}
    if intervals := [record["interval"] for record in records if record and record["interval"]]:
        entries["95% interval"] = Line2D([], [], color=colour, marker="|", markersize=12, linestyle="")
    if any(low < limits[0] or high > limits[1] for low, high in intervals):
        entries["The interval goes beyond the axis"] = Line2D([], [], color=colour, marker="^", linestyle="")
    if has_hollow:
        entries["Not all views"] = Line2D([], [], color=colour, marker="o", markerfacecolor="white", linestyle="")
    for key, (label, _, style) in BANDS.items():
        if any(record and record[key] for record in records):
            entries[label] = Patch(**style)
    if grid.has_unstable_vectors:
        entries["* Under 5 million words"] = Patch(visible=False)
    columns = 3 if figure.get_figwidth() < 8 else 6
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, fontsize="small")
