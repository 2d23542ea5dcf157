"""How well two partitions of the same rows agree."""

import math
from typing import Any

import numpy as np

from swarmkit.core.arrays import Array
from swarmkit.metrics.labelled import as_codes, as_labels


def rand(a: Any, b: Any, *, noise: Any = None) -> float:
    """The share of pairs of rows on which two partitions agree. Higher is better."""
    in_a, in_b, in_both, pairs = _joined_pairs(a, b, noise)
    return (pairs - in_a - in_b + 2 * in_both) / pairs if pairs else 1.0


def adjusted_rand(a: Any, b: Any, *, noise: Any = None) -> float:
    """Rand's index, rescaled so that chance gives 0 and agreement 1 (Hubert and Arabie 1985)."""
    in_a, in_b, in_both, pairs = _joined_pairs(a, b, noise)
    most = (in_a + in_b) * pairs - 2 * in_a * in_b
    return 2 * (in_both * pairs - in_a * in_b) / most if most else 1.0


def jaccard(a: Any, b: Any, *, noise: Any = None) -> float:
    """Of the pairs that either partition joins, the share that both join. Higher is better."""
    in_a, in_b, in_both, _ = _joined_pairs(a, b, noise)
    return in_both / (in_a + in_b - in_both) if in_a or in_b else 1.0


def _joined_pairs(a: Any, b: Any, noise: Any) -> tuple[int, int, int, int]:
    """The pairs of rows that `a` joins, that `b` joins and that both join, and all pairs."""
    a, b = as_labels(a), as_labels(b)
    if len(a) != len(b):
        raise ValueError(f"the two partitions label {len(a)} and {len(b)} rows")
    if noise is not None:
        kept = (a != noise) & (b != noise)
        a, b = a[kept], b[kept]
    a, b = as_codes(a), as_codes(b)
    overlaps = as_codes(a.astype(np.int64) * (b.max() + 1) + b)
    return _pairs_within(a), _pairs_within(b), _pairs_within(overlaps), math.comb(len(a), 2)


def _pairs_within(codes: Array) -> int:
    sizes = np.bincount(codes).astype(np.int64)
    return int(sizes @ (sizes - 1)) // 2
