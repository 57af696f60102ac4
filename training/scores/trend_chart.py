"""The chart of a scored corpus's trend."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from parlascope.ui import charts
from training.methods.trend_queries import ALL_TIME, UNDATED, UNKNOWN, TrendQuery
from training.reports.figures import write_notes

MAX_LINES_TOGETHER = 3  # more groups get a panel each
MAX_PANELS, PANELS_PER_ROW = 12, 3
MAX_BARS = 25
MAX_MONTHS_NAMED = 36
MAX_LABEL_LENGTH = 40


def charted_groups(means: pl.DataFrame, query: TrendQuery) -> list[str]:
    """The largest, as many as a chart has room for. Speech whose group is unknown comes last."""
    groups = sorted(means["group"].unique(maintain_order=True), key=lambda group: group == UNKNOWN)
    return groups[: MAX_BARS if query.period == "all" else MAX_PANELS]


def left_out_of_chart(means: pl.DataFrame, query: TrendQuery) -> list[str]:
    """Sentences that say what the table has and the chart lacks."""
    groups, notes = charted_groups(means, query), []
    if hidden := means["group"].n_unique() - len(groups):
        notes.append(f"The chart leaves out {hidden:,} smaller or unknown groups.")
    shown = means.filter(pl.col("group").is_in(groups))
    if 0 < (undated := shown.filter(period=UNDATED)).height < shown.height:
        notes.append(f"The chart leaves out {undated['sentences'].sum():,} undated sentences.")
    return notes


@contextmanager
def trend(means: pl.DataFrame, query: TrendQuery, title: str, notes: list[str]) -> Iterator[Any]:
    groups = charted_groups(means, query)
    shown = means.filter(pl.col("group").is_in(groups))
    dated = shown.filter(~pl.col("period").is_in([ALL_TIME, UNDATED]))
    with charts.drawing(width=10, height=4.4) as figure:
        if dated.height:
            _draw_over_time(
                figure, dated, [group for group in groups if group in dated["group"]], query.period == "month"
            )
        else:
            figure.set_figheight(1.5 + 0.3 * len(groups))
            _draw_bars(figure.subplots(), shown)
            if query.period != "all":
                title += ". The speech is undated"
        figure.suptitle(title, x=0.01, ha="left", fontsize=11)
        legend = _legend_of(dated if dated.height else shown)
        write_notes(figure, legend + notes + left_out_of_chart(means, query))
        yield figure


def _legend_of(points: pl.DataFrame) -> list[str]:
    kinds = [
        (points["low"].is_not_null().any(), "The intervals are 95%, clustered by speech."),
        (points["low"].has_nulls(), "A hollow mark has no interval: its speeches are too few, or all alike."),
    ]
    return [sentence for is_drawn, sentence in kinds if is_drawn]


def _draw_over_time(figure: Any, means: pl.DataFrame, groups: list[str], is_monthly: bool) -> None:
    steps = np.array(means["period"].to_list(), "datetime64")
    # A period without speech gets an empty row, which breaks the line.
    every = pl.DataFrame({"period": np.arange(steps.min(), steps.max() + 1).astype(str)})
    when = np.array(
        [int(period[:4]) + (int(period[5:]) - 0.5) / 12 if is_monthly else int(period) for period in every["period"]]
    )
    series = [every.join(means.filter(group=group), on="period", how="left", maintain_order="left") for group in groups]
    names = [charts.shortened(group, MAX_LABEL_LENGTH) for group in groups]
    if len(groups) <= MAX_LINES_TOGETHER:
        axes = figure.subplots()
        lines = [_draw_series(axes, when, rows, number) for number, rows in enumerate(series)]
        axes.legend(lines, names, loc="lower right", bbox_to_anchor=(1, 1), ncols=len(lines))
    else:
        rows_of_panels = math.ceil(len(groups) / PANELS_PER_ROW)
        figure.set_figheight(0.9 + 1.9 * rows_of_panels)
        axes = None
        for number, (name, rows) in enumerate(zip(names, series, strict=True), 1):
            axes = figure.add_subplot(rows_of_panels, PANELS_PER_ROW, number, sharex=axes, sharey=axes)
            _draw_series(axes, when, rows, 0)
            axes.set_title(name, fontsize=10)
    lowest, highest = means.select(
        low=pl.min_horizontal(pl.min("mean", "low")), high=pl.max_horizontal(pl.max("mean", "high"))
    ).row(0)
    margin = max(0.05 * (highest - lowest), 0.01)
    axes.set_ylim(lowest - margin, highest + margin)
    if is_monthly and len(when) <= MAX_MONTHS_NAMED:
        step = math.ceil(len(when) / 4)
        axes.set_xticks(when[::step], every["period"].gather_every(step))
    else:
        axes.locator_params(axis="x", nbins=5 if len(groups) > MAX_LINES_TOGETHER else 10)
        charts.mark_years(axes)


def _draw_series(axes: Any, when: Any, rows: pl.DataFrame, number: int) -> Any:
    mean, low, high = (rows[name].to_numpy() for name in ("mean", "low", "high"))
    colour, has_interval = charts.colour(number), ~np.isnan(low)
    axes.plot(when, np.where(has_interval, mean, np.nan), color=colour, linewidth=1.2)
    axes.fill_between(when, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.vlines(when[has_interval], low[has_interval], high[has_interval], color=colour, alpha=0.3, linewidth=1)
    size = 4 if len(when) <= 50 else 2.5
    style = {"color": colour, "marker": charts.marker(number), "markersize": size, "linestyle": "none"}
    axes.plot(when[~has_interval], mean[~has_interval], markerfacecolor="white", markeredgewidth=0.6, **style)
    return axes.plot(when[has_interval], mean[has_interval], **style)[0]


def _draw_bars(axes: Any, means: pl.DataFrame) -> None:
    means = means.sort("mean")
    places = np.arange(means.height)
    axes.hlines(places, means["low"].to_numpy(), means["high"].to_numpy(), color=charts.colour(0))
    faces = np.where(means["low"].is_null(), "white", charts.colour(0))
    axes.scatter(means["mean"], places, facecolors=faces, edgecolors=charts.colour(0), zorder=3)
    axes.set_yticks(places, [charts.shortened(group, MAX_LABEL_LENGTH) for group in means["group"]])
    axes.set_ylim(-0.6, means.height - 0.4)
