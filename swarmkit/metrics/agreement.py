"""How well two partitions of the same rows agree."""

import math
from typing import Any

import numpy as np

from swarmkit.core.arrays import Array, Integers
from swarmkit.metrics.labelled import as_codes, as_labels


def rand(a: Any, b: Any, *, noise: Any = None) -> float:
    """The share of pairs of rows on which two partitions agree. Higher is better."""
    in_a, in_b, in_both, pairs = _joined_pairs(a, b, noise)
    return (pairs - in_a - in_b + 2 * in_both) / pairs if pairs else 1.0


def adjusted_rand(a: Any, b: Any, *, noise: Any = None) -> float:
    """`rand`, rescaled so that chance gives 0 and equal partitions 1."""
    in_a, in_b, in_both, pairs = _joined_pairs(a, b, noise)
    if in_a == in_b == in_both:
        return 1.0
    return 2 * (in_both * pairs - in_a * in_b) / ((in_a + in_b) * pairs - 2 * in_a * in_b)


def jaccard(a: Any, b: Any, *, noise: Any = None) -> float:
    """Of the pairs that either partition joins, the share that both join. Higher is better."""
    in_a, in_b, in_both, _ = _joined_pairs(a, b, noise)
    return in_both / (in_a + in_b - in_both) if in_a or in_b else 1.0


def nmi(a: Any, b: Any, *, noise: Any = None) -> float:
    """Mutual information over the mean of the two entropies, from 0 to 1. Higher is better."""
    of_a, of_b, joint = map(_entropy, _group_sizes(a, b, noise))
    return max(0.0, 2 - 2 * joint / (of_a + of_b)) if joint else 1.0


def _group_sizes(a: Any, b: Any, noise: Any) -> list[Integers]:
    """The sizes of the groups of `a`, of `b`, and of their overlaps."""
    a, b = as_labels(a), as_labels(b)
    if len(a) != len(b):
        raise ValueError(f"the two partitions label {len(a)} and {len(b)} rows")
    if noise is not None:
        kept = (a != noise) & (b != noise)
        a, b = a[kept], b[kept]
    a, b = as_codes(a), as_codes(b)
    overlaps = as_codes(a.astype(np.int64) * (b.max() + 1) + b)
    return [np.bincount(codes).astype(np.int64) for codes in (a, b, overlaps)]


def _joined_pairs(a: Any, b: Any, noise: Any) -> tuple[int, int, int, int]:
    """The pairs of rows that `a` joins, that `b` joins and that both join, and all pairs."""
    groups = _group_sizes(a, b, noise)
    in_a, in_b, in_both = (int(sizes @ (sizes - 1)) // 2 for sizes in groups)
    return in_a, in_b, in_both, math.comb(groups[0].sum(), 2)


def _entropy(sizes: Array) -> float:
    shares = np.sort(sizes) / sizes.sum()  # sorted, so that equal partitions round alike
    return -float((shares * np.log(shares)).sum())
