"""Calling a user's functions on a batch, and checking what they return."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Objective

Function = Callable[[Any], Any]
Outcomes = list[Floats]  # the values of some points, then a row for each from every constraint

EQUALITY_TOLERANCE = 1e-4
UNEVEN = "a constraint must return the same number of values for every x"


@attrs.frozen(eq=False)
class Functions:
    """An objective and its constraints: all that a worker needs to evaluate candidates."""

    objective: Function | Objective
    constraints: Sequence[Function]
    vectorized: bool
    decode: Callable[[Floats], Any] = np.ndarray.copy  # gives each function its argument

    @property
    def take_batches(self) -> bool:
        return self.vectorized or isinstance(self.objective, Objective)

    def __call__(self, x: Floats) -> Outcomes:
        objective, decode, count = self.objective, self.decode, len(x)
        if isinstance(objective, Objective):
            values = _as_values(objective.evaluate(x.copy()), count)
        elif self.vectorized:
            values = _as_values(objective(decode(x)), count)
        else:
            # Point by point, so that functions which share a simulation need keep only the last.
            return joined([[as_value(objective(decode(row))), *self._at(row)] for row in x])
        if self.vectorized:
            return [values, *(_as_rows(each(decode(x)), count) for each in self.constraints)]
        return [values, *joined([self._at(row) for row in x])]

    def _at(self, point: Floats) -> list[Floats]:
        return [as_numbers(each(self.decode(point))).ravel() for each in self.constraints]


def joined(outcomes: list[list[Any]], join: Callable[[Any], Floats] = np.array) -> list[Floats]:
    """One array for each function, from what the functions gave for several points or batches."""
    try:
        return [join(column) for column in zip(*outcomes, strict=True)]
    except ValueError:
        raise ValueError(UNEVEN) from None


def as_value(outcome: Any) -> float:
    """What an objective returned, as a float."""
    if isinstance(outcome, float):
        return outcome
    if np.size(outcome) != 1:
        found = f"an array of shape {np.shape(outcome)}"
    elif isinstance(number := np.asarray(outcome).item(), str | bytes | complex | None):
        found = repr(outcome)
    else:
        return float(number)
    raise TypeError(f"the objective must return one real number, not {found:.80}")


def as_numbers(outcome: Any) -> Floats:
    """What a constraint returned, as an array."""
    array = np.array(outcome, order="C", ndmin=1)
    if array.dtype.kind not in "iuf":  # True for "satisfied" would be read as a violation
        raise TypeError(f"a constraint must return numbers, as in g(x) <= 0, not {outcome!r:.80}")
    return array.astype(np.float64, copy=False)


def _as_values(outcome: Any, count: int) -> Floats:
    values = np.array(outcome)
    if values.size != count or values.dtype.kind not in "biuf":
        found = f"shape {values.shape}" if values.dtype.kind in "biuf" else f"{outcome!r:.80}"
        raise ValueError(
            f"a vectorized objective must give one real number for each of the {count} rows "
            f"that it is given, not {found}"
        )
    return values.astype(np.float64, copy=False).ravel()


def _as_rows(outcome: Any, count: int) -> Floats:
    values = as_numbers(outcome)
    if values.shape[:1] != (count,):
        raise ValueError(
            f"a vectorized constraint must give one row for each of the {count} candidates, "
            f"not shape {values.shape}; np.column_stack joins several constraints"
        )
    return values.reshape(count, -1)
