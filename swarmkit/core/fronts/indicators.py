"""How good a front is, by moocore."""

import moocore
import numpy as np
from numpy.typing import ArrayLike

_MOST_EXACT = 5  # objectives; the exact hypervolume takes time exponential in their number
_DIRECTIONS = 2**14


def hypervolume(front: ArrayLike, reference: ArrayLike, maximize: bool = False) -> float:
    """The volume that the rows of `front` dominate, up to the reference point. More is better.

    Zitzler and Thiele (1998). Beyond five objectives it is a quasi-Monte Carlo estimate.
    """
    points, corner = np.array(front, np.float64, ndmin=2), np.array(reference, np.float64)
    if corner.shape != points.shape[1:] or not np.isfinite(corner).all():
        raise ValueError(
            f"the reference point must be {points.shape[1]} finite numbers, not {reference!r:.80}"
        )
    gains = points - corner if maximize else corner - points
    gains = gains[((gains > 0) & np.isfinite(gains)).all(axis=1)]
    if not len(gains):
        return 0.0
    if len(corner) <= _MOST_EXACT:
        return float(moocore.hypervolume(-gains, ref=np.zeros_like(corner)))
    ranges = gains.max(axis=0)  # the estimate needs objectives of one scale
    return float(moocore.hv_approx(-gains / ranges, ref=0.0, nsamples=_DIRECTIONS) * ranges.prod())


def igd_plus(front: ArrayLike, true_front: ArrayLike, maximize: bool = False) -> float:
    """The mean distance from the points of `true_front` to what `front` dominates. Less is better.

    Ishibuchi, Masuda, Tanigaki and Nojima (2015). Objectives count in their own units.
    """
    points, aims = np.array(front, np.float64, ndmin=2), np.array(true_front, np.float64, ndmin=2)
    return float(moocore.igd_plus(points, ref=aims, maximise=maximize))
