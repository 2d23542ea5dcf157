"""Ranks and means that allow for runs without a usable value."""

import numpy as np

from swarmkit.core.arrays import Array, Floats

_SAME = 1e-9  # one optimum, reached by two routes, differs by rounding


def rank(costs: Floats, handicaps: Array | None = None) -> Floats:
    """Ranks from 1, by the lower handicap and then the lower cost, with NaN last. Ties share."""
    handicaps = np.zeros(len(costs)) if handicaps is None else handicaps
    order = np.lexsort((costs, handicaps))
    costs, handicaps = costs[order], handicaps[order]
    tied = np.isclose(costs[1:], costs[:-1], _SAME, 0, True) & (handicaps[1:] == handicaps[:-1])
    groups = np.append(0, np.cumsum(~tied))
    places = np.bincount(groups, np.arange(1, len(costs) + 1)) / np.bincount(groups)
    return places[groups][order.argsort()]


def usable_mean(values: Floats) -> Floats:
    """The mean along the last axis of what is not NaN; NaN if nothing is."""
    with np.errstate(all="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)
