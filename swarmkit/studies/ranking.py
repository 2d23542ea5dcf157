"""Ranks that allow for rounding, and for runs without a usable value."""

import sys
from typing import Any, NamedTuple

import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.studies.records import Record

# Two results tie if they differ by less than one of these shares.
_ROUNDING = 2e-15  # of a value: about ten units in the last place
ROUNDING_OF_SUMS = 1e-12  # of a sum over rows, which one partition gives in many orders
_PRECISION = 1e-12  # of a run's progress: what a constant of 1,000 times that would round away


class Costs(NamedTuple):
    """Arrays of one shape. Fewer `failures` rank first, and then lower `values`, with NaN last."""

    values: Floats
    tolerances: Floats
    failures: Array

    def select(self, index: Any) -> "Costs":
        return Costs._make(field[index] for field in self)

    def by_seed(self, problem: int) -> "Costs":
        """From [problem, optimizer, seed], one problem's as [seed, optimizer]."""
        return Costs._make(field[problem].T for field in self)

    def mean(self) -> "Costs":
        """Over the last axis, which holds the runs."""
        return Costs(usable_mean(self.values), self.tolerances.max(-1), self.failures.sum(-1))

    def ranks(self) -> Floats:
        """From 1 along the last axis. Neighbours within either's tolerance share a rank."""
        from scipy.stats import rankdata

        order = np.lexsort((self.values, self.failures))
        values, tolerances, failures = (np.take_along_axis(field, order, -1) for field in self)
        with np.errstate(all="ignore"):  # a gap of NaN lies between equal infinities, or two NaN
            apart = np.diff(values) > np.maximum(tolerances[..., 1:], tolerances[..., :-1])
        apart |= (np.diff(failures) != 0) | np.diff(np.isnan(values))
        groups = np.insert(apart, 0, False, axis=-1).cumsum(axis=-1)
        return np.take_along_axis(rankdata(groups, axis=-1), order.argsort(), -1)


def run_costs(values: Floats, runs: list[Record], measure: str, widest: Floats) -> Costs:
    """`values` is a measure of `runs` as [problem, optimizer, seed], signed so that less is better.

    An optimizer's tolerance on a problem comes from its own runs alone. Above rounding, it ignores
    a constant that is added to the objective, and scales with a factor. It is at most the
    problem's `widest`.
    """
    summed = np.reshape([run.k is not None for run in runs], values.shape)
    sizes = np.nan_to_num(abs(values), posinf=0)
    tolerances = np.where(summed, ROUNDING_OF_SUMS, _ROUNDING) * sizes
    if measure == "value":
        progress = np.reshape(list(map(_progress, runs)), values.shape)
        typical = np.quantile(progress, 0.5, axis=-1, method="lower", keepdims=True)
        tolerances = np.maximum(tolerances, np.minimum(_PRECISION * typical, widest[:, None, None]))
    return Costs(values, tolerances, np.isnan(values).astype(int))


def _progress(run: Record) -> float:
    """How far the value moved after the first few evaluations, which may be huge penalties."""
    curve = run.curve
    if not curve.values:
        return 0.0
    few = min(curve.evaluations[-1] / 20, 100 + 10 * len(run.x))
    early = curve.at("evaluations", np.array([max(few, curve.evaluations[0])])).item()
    return min(abs(early - curve.values[-1]), sys.float_info.max)


def usable_mean(values: Floats) -> Floats:
    """The mean along the last axis of what is not NaN; NaN if nothing is."""
    with np.errstate(all="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)
