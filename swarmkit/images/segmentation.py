"""Segmenting an image by colour and position, or reducing it to a palette."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import attrs
import numpy as np

from swarmkit.api import Options, cluster
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.parameters import check, check_keywords
from swarmkit.core.threads import available_threads, spans, spread
from swarmkit.files.images import Picture, read_picture, write_segments
from swarmkit.images.colors import distinct_colors
from swarmkit.kernels.groups import group_error, group_means, renumbered
from swarmkit.kernels.nearest import nearest_labels
from swarmkit.parts import Recipe

_MOST_WITH_POSITION = 200_000  # pixels that are clustered; the others are then labelled
_MOST_COLORS = 100_000  # beyond which a palette is sought among pooled colours
_CHUNK = 500_000  # pixels that are labelled at a time

Search = Callable[..., ClusterResult]


@attrs.frozen(eq=False)
class Segmentation:
    """`labels` is [height, width], numbered from the largest segment, and −1 where transparent.

    `palette` has each segment's colour in the image's own type, `sizes` its pixels, and `error`
    is the mean squared difference of a channel from the original. `result` is the clustering
    behind it, of distinct or pooled colours, or of sampled pixels.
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
    pixels are left out. The other keywords are those of `solve`.
    """
    check_keywords(options, Options, segment)
    check("position", position, "float", at_least=0)
    if k is not None:
        check("k", k, "int", at_least=1)
    picture = read_picture(image)
    settings: dict[str, Any] = {"optimizer": optimizer, "objective": objective, **options}
    height, width, channels = picture.colors.shape
    pixels, opaque = picture.colors.reshape(-1, channels), None
    if picture.alpha is not None and not picture.alpha.all():
        pixels = pixels[opaque := np.flatnonzero(picture.alpha)]
        if not len(pixels):
            raise ValueError("the image is wholly transparent")

    def search(rows: Array, weights: Array | None = None) -> ClusterResult:
        return cluster(rows, k and min(k, len(rows)), sample_weight=weights, **settings)

    threads = options.get("threads") or available_threads()
    if position:
        step = position * picture.white / max(height, width)
        places = np.arange(len(pixels)) if opaque is None else opaque
        found = _by_position(pixels, places, width, step, search, threads)
    else:
        found = _by_color(pixels, search, k, threads)
    return _segmentation(found, picture, opaque)


class _Labelled(NamedTuple):
    """Labelled colours. `to_pixels` turns a value for each of them into one for each pixel."""

    result: ClusterResult
    palette: Array
    colors: Array
    counts: Floats | None
    labels: Integers
    to_pixels: Callable[[Array], Array]


def _by_color(pixels: Array, search: Search, k: int | None, threads: int) -> _Labelled:
    distinct, occurrences, to_pixels = distinct_colors(pixels)
    colors, counts = distinct.astype(_exact_type(pixels)), occurrences.astype(np.float64)
    pooled = k and pixels.dtype == np.uint8 and len(colors) > max(_MOST_COLORS, 1000 * k)
    result = search(*_pool(distinct, colors, counts)) if pooled else search(colors, counts)
    palette, labels = _as_colors(result.centers, pixels.dtype), result.labels
    if result.model is None and str(result.objective) == "sse":  # rounding has moved the centres
        labels = nearest_labels(colors, palette, threads)
    elif pooled:
        labels = result.predict(colors, threads)
    return _Labelled(result, palette, colors, counts, labels, to_pixels)


def _pool(distinct: Array, colors: Array, counts: Floats) -> tuple[Floats, Floats]:
    """The mean and weight of each cube of 4 × 4 × 4 colours, which a palette seldom divides."""
    red, green, blue = (distinct.T >> 2).astype(np.int32)
    cubes = renumbered(red << 12 | green << 6 | blue)
    return group_means(colors, cubes, cubes.max() + 1, counts)


def _by_position(
    pixels: Array, places: Integers, width: int, step: float, search: Search, threads: int
) -> _Labelled:
    """Cluster some pixels by colour, row and column, and label all by that result."""

    def features(some: Any) -> Floats:
        return np.column_stack([pixels[some], *(step * at for at in divmod(places[some], width))])

    if len(pixels) <= _MOST_WITH_POSITION:
        labels = (result := search(features(slice(None)))).labels
    else:
        sample = np.random.default_rng(0).choice(len(pixels), _MOST_WITH_POSITION, replace=False)
        result = search(features(np.sort(sample)))
        parts = spread(
            lambda span: result.predict(features(slice(*span)), threads=1),
            spans(len(pixels), _CHUNK),
            threads,
        )
        labels = np.concatenate(parts, dtype=np.int32)
    colors = pixels.astype(_exact_type(pixels))
    palette = _as_colors(group_means(colors, labels, result.k, None, threads)[0], pixels.dtype)
    return _Labelled(result, palette, colors, None, labels, lambda values: values)


def _segmentation(found: _Labelled, picture: Picture, opaque: Integers | None) -> Segmentation:
    """Number the segments from the largest, and lay their labels out as the image is."""
    result, palette, colors, counts, labels, to_pixels = found
    sizes = np.bincount(labels, counts, len(palette)).astype(np.int64)
    error = group_error(colors, labels, palette.astype(np.float64), counts)
    error /= int(sizes.sum()) * colors.shape[1]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.zeros(len(palette), np.int16 if len(palette) < 2**15 else np.int32)
    numbers[order] = np.arange(len(order))
    by_pixel, shape = to_pixels(numbers[labels]), picture.colors.shape[:2]
    if opaque is not None:
        visible, by_pixel = by_pixel, np.full(math.prod(shape), -1, numbers.dtype)
        by_pixel[opaque] = visible
    return Segmentation(
        by_pixel.reshape(shape), palette[order], sizes[order], error, result, picture
    )


def _exact_type(pixels: Array) -> np.dtype[Any]:
    return np.promote_types(pixels.dtype, np.float32)


def _as_colors(centers: Floats, kind: np.dtype[Any]) -> Array:
    return (centers if kind.kind == "f" else np.rint(centers)).astype(kind)
