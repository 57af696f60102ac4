"""What the charts of an analysis share."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from biasapp.models import Analysis
from parlascope import charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LETTERS_A_LEVEL_LABEL, MOST_LETTERS_IN_A_LABEL = 7, 22
INCHES_A_LETTER = 0.075


@dataclass(frozen=True)
class Chart:
    """A chart that a page, a command or the report can draw."""

    name: str
    width: float
    height: float
    draw: Callable[["Figure"], None]
    is_invented: bool
    title: str = ""

    @contextmanager
    def drawn(self) -> Iterator["Figure"]:
        with charts.drawing(self.width, self.height) as figure:
            self.draw(figure)
            if title := ". ".join(filter(None, [self.title, "Invented data" * self.is_invented])):
                figure.suptitle(title, x=0.01, ha="left")
            yield figure


def places_of(analysis: Analysis) -> list[int]:
    """Where each period that has speech stands on an axis. An empty one between them leaves a gap."""
    names = [period.name for period in analysis.design.periods]
    places = [names.index(period["name"]) for period in analysis.findings["periods"]]
    return [place - places[0] for place in places]


def mark_periods(axes: Any, analysis: Analysis, labels_a_row: int, marks_unstable: bool = False) -> None:
    """Labels stand upright where `labels_a_row` short ones would not fit, and are thinned if even that fails."""
    places = places_of(analysis)
    labels = [
        period["name"][:MOST_LETTERS_IN_A_LABEL] + "*" * (marks_unstable and period["is_unstable"])
        for period in analysis.findings["periods"]
    ]
    step = math.ceil((places[-1] + 1) / (4 * labels_a_row))
    axes.set_xticks(places[::step], labels[::step], rotation=90 * bool(upright_height(analysis, labels_a_row)))
    axes.set_xlim(-0.6, places[-1] + 0.6)


def upright_height(analysis: Analysis, labels_a_row: int) -> float:
    """The inches that a chart must grow by if its periods' labels stand upright, and otherwise 0."""
    letters = min(max(len(period["name"]) for period in analysis.findings["periods"]), MOST_LETTERS_IN_A_LABEL)
    is_crowded = (places_of(analysis)[-1] + 1) * (letters + 2) > labels_a_row * LETTERS_A_LEVEL_LABEL
    return is_crowded * letters * INCHES_A_LETTER
