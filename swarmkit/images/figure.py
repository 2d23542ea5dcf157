"""An image beside its segments."""

from typing import TYPE_CHECKING

import numpy as np

from swarmkit.core.arrays import Array
from swarmkit.core.wording import counted
from swarmkit.images.segmentation import Segmentation
from swarmkit.plots import choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ACROSS = 1_000


def before_and_after(segments: Segmentation) -> "Figure":
    """The original, the segments, and below them the palette and why it has that many colours."""
    from swarmkit.plots import canvas

    original, (height, width) = segments.original, segments.labels.shape
    some = (slice(None, None, 1 + max(height, width) // _MOST_ACROSS),) * 2
    black = 0 if original.colors.dtype in (np.uint8, np.uint16) else original.colors.min()

    def shades(colors: Array) -> Array:
        return np.clip((colors - float(black)) / original.white, 0, 1) * np.ones(3)

    opacity = np.ones(segments.labels[some].shape)
    if original.alpha is not None:
        opacity = original.alpha[some] / original.alpha.max()
    palette, tall = shades(segments.palette), np.clip(5.8 * height / width, 1.5, 7)
    explained = bool(choice.candidates(segments.result))
    layout = [["before", "after"], ["palette", "why" if explained else "palette"]]
    with canvas.drawing(12, tall + 2.8) as figure:
        axes = figure.subplot_mosaic(layout, height_ratios=[tall, 2])  # type: ignore[arg-type]
        axes["before"].imshow(np.dstack([shades(original.colors[some]), opacity]))
        axes["after"].imshow(np.dstack([palette[segments.labels[some]], opacity]))
        axes["before"].set_title("Original")
        axes["after"].set_title(counted(segments.k, "segment"))
        axes["before"].axis("off")
        axes["after"].axis("off")
        shares = 100 * segments.sizes / segments.sizes.sum()
        axes["palette"].bar(range(segments.k), shares, color=palette, ec=canvas.INK, lw=0.5)
        axes["palette"].locator_params("x", integer=True)
        axes["palette"].set(title="Palette", xlabel="segment", ylabel="% of pixels")
        if explained:
            choice.draw(axes["why"], segments.result)
    return figure
