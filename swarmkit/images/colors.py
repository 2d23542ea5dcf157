"""The distinct colours of an image, through a table with a place for every possible one."""

from collections.abc import Callable

import numpy as np

from swarmkit.kernels import Array, Integers, inlined, leaf
from swarmkit.kernels.arrays import readonly, unsigned

_LEAST_FOR_TABLE = 30_000  # pixels, from which the table is faster than sorting


def distinct_colors(pixels: Array) -> tuple[Array, Integers, Callable[[Array], Array]]:
    """The distinct rows, their counts, and a function from a value for each to one a pixel."""
    width = pixels[0].nbytes
    if pixels.dtype.kind != "u" or width > 3 or len(pixels) < _LEAST_FOR_TABLE:
        keys = pixels.view(np.dtype((np.void, width))).ravel()
        _, firsts, inverse, counts = np.unique(keys, True, True, True)
        return pixels[firsts], counts, lambda values: values[inverse]

    octets, histogram = readonly(pixels.view(np.uint8)), np.zeros(256**width, np.uint32)
    _count(octets, histogram)
    codes = np.flatnonzero(histogram > 0)
    colors = codes.astype(">u4").view(np.uint8).reshape(-1, 4)[:, -width:].copy().view(pixels.dtype)

    def to_pixels(values: Array) -> Array:
        table, by_pixel = np.empty(256**width, values.dtype), np.empty(len(pixels), values.dtype)
        table[codes] = values
        _look_up(octets, table, by_pixel)
        return by_pixel

    return colors, histogram[codes].astype(np.int64), to_pixels


@inlined
def _code(octets: Array, pixel: int) -> int:
    code = np.int64(octets[pixel, 0])
    for octet in range(1, 3):  # a fixed count, so that it unrolls
        if octet < octets.shape[1]:
            code = code << 8 | octets[pixel, octet]
    return unsigned(code)


@leaf
def _count(octets: Array, histogram: Array) -> None:
    for pixel in range(len(octets)):
        histogram[_code(octets, pixel)] += 1


@leaf
def _look_up(octets: Array, table: Array, by_pixel: Array) -> None:
    for pixel in range(len(octets)):
        by_pixel[pixel] = table[_code(octets, pixel)]
