"""Segmenting an image by colour and position, or reducing it to a palette."""

import math
import os
from pathlib import Path
from typing import Any, Unpack

import attrs
import numpy as np

from swarmkit.api import Options, Recipe, cluster
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import unknown
from swarmkit.core.parameters import check
from swarmkit.core.threads import available_threads, spans, spread
from swarmkit.files.images import Picture, read_picture, write_segments
from swarmkit.kernels import leaf
from swarmkit.kernels.blocks import readonly
from swarmkit.kernels.groups import group_error, group_means
from swarmkit.kernels.nearest import nearest_centers

_MOST_PLACED = 200_000  # pixels that are clustered when no two are alike; the rest follow them
_SPAN = 500_000


@attrs.frozen(eq=False)
class Segmentation:
    """`labels` is [height, width], numbered from the largest segment, and −1 where transparent.

    `palette` has each segment's colour in the image's own type, `sizes` its pixels, and `error`
    is the mean squared difference of a channel from the original. `result` is the clustering
    behind it, of distinct colours or of sampled pixels.
    """

    labels: Integers = attrs.field(repr=False)
    palette: Array
    sizes: Integers
    error: float
    result: ClusterResult = attrs.field(repr=False)
    original: Picture = attrs.field(repr=False)

    @property
    def k(self) -> int:
        return len(self.palette)

    @property
    def psnr(self) -> float:
        """The peak signal-to-noise ratio, in decibels."""
        return 10 * math.log10(self.original.white**2 / self.error) if self.error else math.inf

    def pixels(self) -> Array:
        """The image in its palette's colours, with the original's alpha if it had one."""
        colors, alpha = self.palette.take(self.labels, axis=0), self.original.alpha
        colors = colors if alpha is None else np.dstack([colors, alpha])
        return colors[..., 0] if colors.shape[2] == 1 else colors

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG or TIFF."""
        write_segments(self.original, self.palette, self.labels, Path(path))


def segment(
    image: Any,
    k: int | None = None,
    optimizer: Recipe = "auto",
    *,
    position: float = 0.0,
    objective: Any = "sse",
    **options: Unpack[Options],
) -> Segmentation:
    """Cluster the pixels of a file, a Pillow image or an array.

    Without k, segments are peaks in the density of colours; with it, the palette of least error,
    which keeps every colour if there are fewer than k. At `position` = 1, crossing the image's
    longer side counts as much as going from black to white in one channel. Wholly transparent
    pixels have no say. The other keywords are those of `solve`.
    """
    for name in options.keys() - Options.__annotations__:
        raise TypeError(unknown("keyword", name, Options.__annotations__))
    check("position", position, "float", at_least=0)
    if k is not None:
        check("k", k, "int", at_least=1)
    picture = read_picture(image)
    height, width, channels = picture.colors.shape
    seen: Any = slice(None)
    if picture.alpha is not None and not picture.alpha.all():
        seen = np.flatnonzero(picture.alpha)
    pixels = picture.colors.reshape(-1, channels)[seen]
    if not len(pixels):
        raise ValueError("the image is wholly transparent")

    search: dict[str, Any] = {"optimizer": optimizer, "objective": objective, **options}
    if position:
        step = position * picture.white / max(height, width)
        result, labels = _by_place(pixels, np.arange(height * width)[seen], width, step, k, search)
        colors, counts, homes = pixels.astype(np.float32), None, slice(None)
        palette = _as_colors(group_means(colors, labels, result.k, None)[0], pixels.dtype)
    else:
        colors, counts, homes = _distinct_colors(pixels)
        result = cluster(colors, k and min(k, len(colors)), sample_weight=counts, **search)
        palette, labels = _as_colors(result.centers, pixels.dtype), result.labels
        if result.model is None and str(result.objective) == "sse":  # rounding moved the centres
            labels = nearest_centers(colors, palette)[0]

    sizes = np.bincount(labels, counts, len(palette)).astype(np.int64)
    error = _mean_squared_error(colors, counts, palette, labels)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.zeros(len(palette), np.int16 if len(palette) < 2**15 else np.int32)
    numbers[order] = np.arange(len(order))
    canvas = np.full(height * width, -1, numbers.dtype)
    canvas[seen] = numbers[labels][homes]
    return Segmentation(
        canvas.reshape(height, width), palette[order], sizes[order], error, result, picture
    )


def _by_place(
    pixels: Array, places: Integers, width: int, step: float, k: int | None, options: dict[str, Any]
) -> tuple[ClusterResult, Integers]:
    """Cluster some pixels by colour, row and column, and label all by that result."""

    def features(some: Any) -> Floats:
        return np.column_stack([pixels[some], *(step * at for at in divmod(places[some], width))])

    if len(pixels) <= _MOST_PLACED:
        result = cluster(features(slice(None)), k and min(k, len(pixels)), **options)
        return result, result.labels
    sample = np.random.default_rng(0).choice(len(pixels), _MOST_PLACED, replace=False)
    result = cluster(features(np.sort(sample)), k and min(k, _MOST_PLACED), **options)
    parts = spread(
        lambda span: result.predict(features(slice(*span)), threads=1),
        spans(len(pixels), _SPAN),
        options.get("threads") or available_threads(),
    )
    return result, np.concatenate(parts, dtype=np.int32)


def _distinct_colors(pixels: Array) -> tuple[Floats, Integers, Any]:
    """The colours, how many pixels have each, and which one each pixel has."""
    bits = 8 * pixels.itemsize * pixels.shape[1]
    if pixels.dtype.kind != "u" or bits > 24:
        keys = pixels.view(np.dtype((np.void, pixels[0].nbytes))).ravel()
        _, firsts, homes, counts = np.unique(keys, True, True, True)
    else:
        homes, most = np.empty(len(pixels), np.uint32), min(len(pixels), 2**bits)
        firsts, counts = np.zeros((2, most), np.int64)
        table = np.zeros(2**bits, np.uint32)
        found = _number_colors(readonly(pixels.view(np.uint8)), table, homes, firsts, counts)
        firsts, counts = firsts[:found], counts[:found]
    return pixels[firsts].astype(np.float64), counts, homes


@leaf
def _number_colors(
    pixels: Array, table: Array, homes: Array, firsts: Integers, counts: Integers
) -> int:
    """`table` has a place for every possible colour, which holds its number plus one."""
    found = 0
    for pixel in range(len(pixels)):
        code = 0
        for byte in range(pixels.shape[1]):
            code = code << 8 | pixels[pixel, byte]
        if table[code] == 0:
            firsts[found] = pixel
            found += 1
            table[code] = found
        homes[pixel] = table[code] - 1
        counts[homes[pixel]] += 1
    return found


def _as_colors(centers: Floats, kind: np.dtype[Any]) -> Array:
    return (centers if kind.kind == "f" else np.rint(centers)).astype(kind)


def _mean_squared_error(
    colors: Array, counts: Integers | None, palette: Array, labels: Integers
) -> float:
    weights = None if counts is None else counts.astype(np.float64)
    total = group_error(colors, labels, palette.astype(np.float64), weights)
    return total / colors.shape[1] / (len(colors) if counts is None else int(counts.sum()))
