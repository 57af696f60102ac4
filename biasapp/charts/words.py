"""The paper's Figures 1 to 3: word clouds, frequency curves, and the map of a word's neighbours."""

import math
import zlib
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import polars as pl

from biasapp.charts.chart import Chart, mark_periods, places_of, vertical_label_height
from biasapp.models import Analysis
from biasapp.results.scope import scope_notes
from parlascope.errors import listing
from parlascope.ui import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Dark enough to be read as small text on white.
TEXT_COLOURS = ["#0072b2", "#b34700", "#007a59", "#8f4a78"]
CLOUD_POINTS = (400, 260)
CLOUD_FONT = "DejaVu Sans"  # it comes with matplotlib, and has Cyrillic and Greek
LABEL_POINTS, LABELS_PER_ROW = 9, 10


def cloud_chart(analysis: Analysis, period: str) -> Chart:
    """wordcloud finds the places, and the words are then set as text, so that they print sharply at any size."""
    counts = analysis.explorer.commonest(period)
    width, height = CLOUD_POINTS

    def draw(figure: "Figure") -> None:
        from matplotlib.font_manager import findfont
        from PIL.ImageFont import truetype
        from wordcloud import WordCloud

        charts.keep_layout(figure)
        if not counts:
            figure.text(0.5, 0.5, "No word is common enough", ha="center")
            return
        options = {"max_font_size": 52, "min_font_size": 7, "margin": 4, "prefer_horizontal": 1, "random_state": 1}
        font = str(findfont(CLOUD_FONT))
        cloud = WordCloud(font, width, height, **options).generate_from_frequencies(counts)
        for (word, _), size, (top, left), _, _ in cloud.layout_:
            baseline = top - truetype(font, size).getbbox(word, anchor="ls")[1]
            place = (left / width, (height - baseline) / (figure.get_figheight() * 72))
            figure.text(
                *place,
                word,
                size=size,
                family=CLOUD_FONT,
                color=TEXT_COLOURS[zlib.crc32(word.encode()) % len(TEXT_COLOURS)],
            )

    return Chart(f"cloud {period}", width / 72, height / 72, draw, analysis.is_invented, scope_notes(analysis), period)


def frequency_chart(analysis: Analysis, table: pl.DataFrame) -> Chart:
    def draw(figure: "Figure") -> None:
        axes, places = figure.subplots(), places_of(analysis)
        style = "-" if analysis.design.is_timeline else ""
        lines = {}
        for number, rows in enumerate(table.partition_by("word")):
            rates = dict(zip(places, rows["per_100000"], strict=True))
            values = [rates.get(place, math.nan) for place in range(places[-1] + 1)]
            (lines[rows["shown"][0]],) = axes.plot(
                values, color=charts.colour(number), marker=charts.marker(number), linestyle=style, clip_on=False
            )
        figure.legend(lines.values(), lines, loc="outside lower center", ncols=4)
        # A single value would otherwise lie on the upper edge.
        axes.set(ylabel="Per 100,000 words", ylim=(0, 1.08 * max(table["per_100000"]) or 1))
        mark_periods(axes, analysis, LABELS_PER_ROW)

    return Chart(
        "frequency",
        8,
        3.8 + vertical_label_height(analysis, LABELS_PER_ROW),
        draw,
        analysis.is_invented,
        scope_notes(analysis),
    )


def map_chart(analysis: Analysis, neighbourhood: dict[str, Any]) -> Chart:
    periods, word = neighbourhood["periods"], neighbourhood["shown"]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.set_axis_off()
        axes.margins(0.1, 0.06)
        handles = []
        labels: list[tuple[str, list[float], str, str]] = []
        for number, period in enumerate(periods):
            style: dict[str, Any] = {"color": TEXT_COLOURS[number], "marker": charts.marker(number), "linestyle": ""}
            places = [neighbour["place"] for neighbour in period["neighbours"]]
            handles += axes.plot([x for x, _ in places], [y for _, y in places], markersize=5, **style)
            axes.plot(*period["place"], markersize=12, markeredgecolor="black", zorder=3, **style)
            labels.insert(number, (f"{number + 1}: {word}", period["place"], "black", "bold"))
            labels += [(each["shown"], each["place"], TEXT_COLOURS[number], "normal") for each in period["neighbours"]]
        for earlier, later in pairwise(periods if analysis.design.is_timeline else []):
            arrow = {"arrowstyle": "->", "color": "#555555", "shrinkA": 7, "shrinkB": 7}
            axes.annotate("", later["place"], earlier["place"], arrowprops=arrow)
        names = [f"{number}: {charts.shortened(period['period'], 26)}" for number, period in enumerate(periods, 1)]
        figure.legend(handles, names, loc="outside lower center", ncols=len(names))
        figure.draw_without_rendering()
        charts.keep_layout(figure)  # or the labels would move the points that they avoid
        _place_labels(axes, labels)

    notes = [
        *scope_notes(analysis),
        f"The map keeps {neighbourhood['variance_kept']:.0%} of the variation among these words.",
    ]
    shown = {period["period"] for period in periods}
    if unstable := [
        each["name"] for each in analysis.findings["periods"] if each["is_unstable"] and each["name"] in shown
    ]:
        notes.append(f"With under 5 million words, the vectors of {listing(unstable)} are unstable.")
    return Chart(f"map {word}", 10, 7, draw, analysis.is_invented, notes)


def _place_labels(axes: Any, labels: list[tuple[str, list[float], str, str]]) -> None:
    """Each label takes the nearest free spot around its point, and a far one gets a line back to it."""
    from matplotlib.transforms import Bbox

    pixels = axes.figure.dpi / 72
    points = axes.transData.transform([place for _, place, _, _ in labels])
    taken = [Bbox([point - 4 * pixels, point + 4 * pixels]) for point in points]
    turns = [(math.cos(turn * math.pi / 6), math.sin(turn * math.pi / 6)) for turn in range(12)]
    for (text, place, colour, weight), point in zip(labels, points, strict=True):
        style = {"color": colour, "weight": weight, "size": LABEL_POINTS, "ha": "center", "va": "center"}
        sample = axes.text(*place, text, **style)
        half = sample.get_window_extent().size / 2 + pixels
        sample.remove()
        spots = ((gap, (half + gap * pixels) * turn) for gap in range(6, 200, 5) for turn in turns)
        for gap, shift in spots:  # noqa: B007 (used after the loop)
            box = Bbox([point + shift - half, point + shift + half])
            if not box.count_overlaps(taken) and axes.bbox.count_contains(box.corners()) == 4:
                break
        taken.append(box)
        line = {"arrowstyle": "-", "color": colour, "linewidth": 0.4, "shrinkA": 0} if gap > 11 else None
        axes.annotate(
            text,
            place,
            shift / pixels,
            textcoords="offset points",
            arrowprops=line,
            bbox={"pad": 0, "visible": False},
            **style,
        )
