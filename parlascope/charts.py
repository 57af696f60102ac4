"""The look that all charts share. They are shown through <img>, so the content security policy stays strict."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.http import HttpResponse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers. Markers repeat the distinction.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]
MARKERS = "os^Dv<>P"

STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a user's label is a dollar sign
}

# matplotlib's settings and font cache are global, and the web server has threads.
_lock = threading.Lock()


def colour(series: int) -> str:
    return PALETTE[series % len(PALETTE)]


def marker(series: int) -> str:
    return MARKERS[series % len(MARKERS)]


@contextmanager
def drawing(width: float, height: float) -> Iterator["Figure"]:
    import matplotlib
    from matplotlib.figure import Figure

    with _lock, matplotlib.rc_context(STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


def mark_years(axes: Any) -> None:
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.xaxis.set_major_formatter("{x:.0f}")


def svg_response(figure: "Figure") -> HttpResponse:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return HttpResponse(picture.getvalue(), content_type="image/svg+xml")
