"""The style and colours of all figures."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from swarmkit.core.arrays import Floats

INK, ACCENT = "#2b3440", "#d55e00"
# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#777777"]
STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.1,
    "font.size": 9,
    "svg.fonttype": "none",
    "text.parse_math": False,  # a `$` in a column's name is only a dollar
    "text.usetex": False,
}


class StyledFigure(Figure):
    """A Figure that is saved in the style it was drawn in, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _styled():
            super().savefig(*arguments, **options)

    def show(self, warn: bool = True) -> None:
        """Open it in a window, which only pyplot can do."""
        from matplotlib import pyplot

        with _styled():
            pyplot.figure(FigureClass=cast(Any, lambda **_: self))
            pyplot.show()

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@contextlib.contextmanager
def drawing(width: float, height: float) -> Iterator[StyledFigure]:
    with _styled():
        yield StyledFigure((width, height), layout="constrained")


def colours(count: int) -> Floats:
    """One RGBA row for each cluster."""
    if count <= len(PALETTE):
        return matplotlib.colors.to_rgba_array(PALETTE[:count])
    order = np.append(np.arange(0, 20, 2), np.arange(1, 20, 2))  # the strong shades first
    return matplotlib.colormaps["tab20"](np.resize(order, count))
