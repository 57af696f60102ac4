"""The look that all charts share. They are shown through <img>, so the content security policy stays strict."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from parlascope.ui.downloads import download

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can distinguish. Markers repeat the distinction.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666"]
MARKERS = "os^Dv<>P"
# Each format's metadata, without the time, so that the same figure is the same file.
FIGURE_FORMATS: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
PRINT_DPI = 300

STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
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


def shortened(label: str, limit: int) -> str:
    return label if len(label) <= limit else f"{label[: limit // 2]}…{label[-(limit // 2) :]}"


def mark_years(axes: Any) -> None:
    """Whole years on the x axis. Call this after drawing the data."""
    panels = axes.get_shared_x_axes().get_siblings(axes)
    first, last = min(each.dataLim.x0 for each in panels), max(each.dataLim.x1 for each in panels)
    if 0 <= last - first < 1:  # matplotlib would widen a single year by a century on each side
        axes.set_xlim(first - 0.5, last + 0.5)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.xaxis.set_major_formatter("{x:.0f}")


def keep_layout(figure: "Figure") -> None:
    """Laying out is half the time of saving. With "none", matplotlib would still draw everything twice."""
    figure.set_layout_engine(None)


def figure_bytes(figure: "Figure", extension: str) -> bytes:
    """Call this inside `drawing`."""
    picture = io.BytesIO()
    figure.savefig(picture, format=extension, metadata=FIGURE_FORMATS[extension], dpi=PRINT_DPI)
    keep_layout(figure)  # for a further format
    return picture.getvalue()


def svg_response(figure: "Figure") -> HttpResponse:
    return HttpResponse(figure_bytes(figure, "svg"), content_type="image/svg+xml")


def figure_response(request: HttpRequest, figure: "Figure", name: str) -> HttpResponseBase:
    """The figure for a page, or with ?download=svg, pdf or png as a file."""
    if "download" not in request.GET:
        return svg_response(figure)
    if (extension := request.GET["download"]) not in FIGURE_FORMATS:
        raise Http404
    return download([figure_bytes(figure, extension)], name, extension)
