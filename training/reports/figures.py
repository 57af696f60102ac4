"""The charts of training and evaluation. Each draws on a figure from `charts.drawing`."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from parlascope.ui import charts

LETTERS_PER_INCH = 15


@contextmanager
def curves(losses: list[list[float]], history: list[dict[str, float]], measure: str) -> Iterator[Any]:
    with charts.drawing(width=8 if losses else 4.5, height=2.8) as figure:
        *left, right = figure.subplots(1, 2 if losses else 1, sharex=True, squeeze=False)[0]
        for axes in left:
            axes.plot(*zip(*losses, strict=True), color=charts.colour(0), marker=".", clip_on=False)
            axes.set(title="Training loss", xlabel="Epoch", xlim=(0, math.ceil(losses[-1][0])))
        scores = [each["dev"] for each in history]
        if scores:  # an empty line that is not clipped would upset the layout
            right.plot([each["epochs"] for each in history], scores, color=charts.colour(1), marker="o", clip_on=False)
        right.set(title=f"Dev {measure}", xlabel="Epoch" if losses else "Epochs")
        # A range of at least 0.1, so that noise looks like noise.
        right.set_ylim((min(scores) - 0.05, min(max(scores) + 0.05, 1)) if scores else (0, 1))
        right.locator_params(axis="x", integer=True, min_n_ticks=1)
        yield figure


def report_figures(content: dict[str, Any]) -> list[str]:
    """The keys that `report_figure` takes."""
    models = content["models"]
    keys = ["runs"] if any(len(each["values"]) > 1 for each in models) else []
    if any(each["reliability"] for each in models):
        keys.append("calibration")
    return keys + [f"confusion-{number}" for number in range(len(models))]


@contextmanager
def report_figure(content: dict[str, Any], key: str, notes: list[str]) -> Iterator[Any]:
    with charts.drawing(width=8, height=3.8) as figure:
        if key == "runs":
            _draw_runs(figure, content["models"])
        elif key == "calibration":
            _draw_reliability(figure, [each for each in content["models"] if each["reliability"]])
        else:
            _draw_confusion(figure, content["models"][int(key.removeprefix("confusion-"))])
        write_notes(figure, notes)
        yield figure


def write_notes(figure: Any, notes: list[str]) -> None:
    """In small type below the chart, which keeps its size."""
    lines = textwrap.wrap(" ".join(notes), int(LETTERS_PER_INCH * figure.get_figwidth()))
    figure.set_figheight(figure.get_figheight() + 0.14 * len(lines))
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color="#444444")


def _draw_runs(figure: Any, models: list[dict[str, Any]]) -> None:
    figure.set_figheight(1 + 0.45 * len(models))
    axes = figure.subplots()
    for place, each in enumerate(models):
        axes.plot(each["values"], [place] * len(each["values"]), "o", color=charts.colour(0), alpha=0.55)
        axes.plot(np.mean(each["values"]), place, "|", color="black", markersize=18, markeredgewidth=2)
    measures = " or ".join(dict.fromkeys(each["measure"] for each in models))
    axes.set_yticks(range(len(models)), [charts.shortened(each["title"], 60) for each in models])
    axes.set(xlabel=f"Test {measures}: a dot for each run, and a bar for their mean", ylim=(len(models) - 0.5, -0.5))


def _draw_reliability(figure: Any, models: list[dict[str, Any]]) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect calibration")
    for number, each in enumerate(models):
        bins = pl.DataFrame(each["reliability"])
        style = {"color": charts.colour(number), "marker": charts.marker(number)}
        axes.plot(
            bins["confidence"], bins["accuracy"], markersize=3, label=" " + charts.shortened(each["title"], 50), **style
        )
        area = 300 * bins["answers"] / bins["answers"].sum()
        axes.scatter(bins["confidence"], bins["accuracy"], area, clip_on=False, **style)
    axes.set(xlabel="The model's confidence", ylabel="Share of answers that are right", xlim=(0, 1), ylim=(0, 1))
    axes.set_aspect("equal")
    axes.legend(loc="upper left", bbox_to_anchor=(1.04, 1))


def _draw_confusion(figure: Any, model: dict[str, Any]) -> None:
    counts, classes = np.array(model["confusion"]), model["classes"]
    figure.set_size_inches(4.4 + 0.9 * len(classes), 2 + 0.45 * len(classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    runs = len(model["values"])
    panels = [
        ("Share of each row", shares, "{:.2f}"),
        (f"Counts over {runs} runs" if runs > 1 else "Counts", counts, "{:,}"),
    ]
    for axes, (title, values, pattern) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        darkness = values / max(values.max(), 1)
        axes.pcolormesh(darkness, cmap="Blues", vmin=0, vmax=1)
        for (row, column), value in np.ndenumerate(values):
            colour = "white" if darkness[row, column] > 0.6 else "black"
            axes.text(column + 0.5, row + 0.5, pattern.format(value), ha="center", va="center", color=colour)
        middles = np.arange(len(classes)) + 0.5
        axes.set_xticks(middles, classes, **({"rotation": 35, "ha": "right"} if len(classes) > 3 else {}))
        axes.set_yticks(middles, classes)
        axes.set(title=title, xlabel="Predicted", ylim=(len(classes), 0))
        axes.grid(False)
    figure.axes[0].set_ylabel("Labelled")
    figure.suptitle(charts.shortened(model["title"], 70))
