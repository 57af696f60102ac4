"""What the charts of an analysis share."""

import math
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from biasapp.models import Analysis
from parlascope.ui import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LETTERS_PER_HORIZONTAL_LABEL, MAX_LABEL_LENGTH = 7, 22
INCHES_PER_LETTER = 0.075
TITLE_INCHES, NOTE_INCHES, NOTE_POINTS, NOTE_LETTERS_PER_INCH = 0.3, 0.14, 7.5, 16.5


@dataclass(frozen=True)
class Chart:
    """A chart that a page, a command or the report can draw."""

    name: str
    width: float
    height: float  # without the title and the notes
    draw: Callable[["Figure"], None]
    is_invented: bool
    notes: list[str]  # on the data behind its numbers
    title: str = ""

    @contextmanager
    def drawn(self, *, with_notes: bool) -> Iterator["Figure"]:
        """A page has the notes in its text. A file must carry them itself."""
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        title = ". ".join(filter(None, [self.title, "Invented data" if self.is_invented else ""]))
        lines = textwrap.wrap(" ".join(self.notes), int(self.width * NOTE_LETTERS_PER_INCH)) if with_notes else []
        below_title = self.height + len(lines) * NOTE_INCHES
        height = below_title + (TITLE_INCHES if title else 0.05)
        with charts.drawing(self.width, height) as figure:
            figure.set_layout_engine(ConstrainedLayoutEngine(rect=(0, 0, 1, self.height / height)))
            self.draw(figure)
            figure.text(0.01, 1 - 0.05 / height, title, size="large", va="top")
            figure.text(0.01, below_title / height, "\n".join(lines), size=NOTE_POINTS, color="#555555", va="top")
            yield figure


def short_labels(names: list[str], limit: int) -> list[str]:
    """Names that would look alike when they are shortened get their number in front."""
    labels = [charts.shortened(name, limit) for name in names]
    return labels if len(set(labels)) == len(labels) else [f"{n}: {label}" for n, label in enumerate(labels, 1)]


def places_of(analysis: Analysis) -> list[int]:
    """Where each period that has speech stands on an axis. An empty one between them leaves a gap."""
    names = [period.name for period in analysis.design.periods]
    places = [names.index(period["name"]) for period in analysis.findings["periods"]]
    return [place - places[0] for place in places]


def mark_periods(axes: Any, analysis: Analysis, labels_per_row: int, marks_unstable: bool = False) -> None:
    """Label the periods. Crowded labels are set vertically, and if there are still too many, some are left out."""
    places = places_of(analysis)
    labels = [
        f"{label}*" if marks_unstable and period["is_unstable"] else label
        for label, period in zip(_period_labels(analysis), analysis.findings["periods"], strict=True)
    ]
    step = math.ceil((places[-1] + 1) / (4 * labels_per_row))
    axes.set_xticks(
        places[::step], labels[::step], rotation=90 if vertical_label_height(analysis, labels_per_row) else 0
    )
    axes.set_xlim(-0.6, places[-1] + 0.6)


def vertical_label_height(analysis: Analysis, labels_per_row: int) -> float:
    """The inches that a chart must grow by if its periods' labels are vertical, and otherwise 0."""
    letters = max(map(len, _period_labels(analysis)))
    is_crowded = (places_of(analysis)[-1] + 1) * (letters + 2) > labels_per_row * LETTERS_PER_HORIZONTAL_LABEL
    return letters * INCHES_PER_LETTER if is_crowded else 0


def _period_labels(analysis: Analysis) -> list[str]:
    return short_labels([period["name"] for period in analysis.findings["periods"]], MAX_LABEL_LENGTH)
