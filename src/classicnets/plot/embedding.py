"""A picture as text that a page can hold."""

import base64
import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Text stays text in the SVG, so the browser finds a font for any script.
SVG_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "classicnets", "text.usetex": False}
STAMPS = ("Date", "Creator", "Format", "Type")


def svg_source(draw: Callable[[Axes], object], size: tuple[float, float]) -> str:
    """Run a `cn.plot` function on a figure of its own, without pyplot. Gives a data URL."""
    svg = io.BytesIO()
    with mpl.rc_context(SVG_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", dpi=150, metadata=dict.fromkeys(STAMPS))
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
