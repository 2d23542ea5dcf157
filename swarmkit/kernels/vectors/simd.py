"""Vectors of `LANES` numbers, for kernels that treat that many rows at once.

Inside a kernel, vectors take `+ - * /`, `abs` and comparisons; a scalar beside a vector is cast to
the vector's type. Comparisons give masks, which take `& | ~` and steer `select`. Nothing checks an
index.
"""

from swarmkit.core._numba.simd import (
    LANES,
    Vector,
    bit_count,
    broadcast,
    cast,
    fma,
    greatest,
    interleave,
    lane,
    lane_numbers,
    least,
    load,
    load_within,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    reinterpret,
    select,
    sqrt,
    store,
    store_within,
    total,
)

__all__ = [
    "LANES", "Vector", "bit_count", "broadcast", "cast", "fma", "greatest", "interleave", "lane",
    "lane_numbers", "least", "load", "load_within", "lowest_bit", "mask_bits", "maximum", "minimum",
    "prefetch", "reinterpret", "select", "sqrt", "store", "store_within", "total",
]  # fmt: skip
