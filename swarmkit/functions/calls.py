"""Calling a user's functions on a batch, and checking what they return."""

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Objective

Function = Callable[[Any], Any]
Outcomes = list[Floats]  # the values of some points, then a row for each from every constraint

EQUALITY_TOLERANCE = 1e-4


class MalformedOutcome(TypeError, ValueError):
    """A function returned the wrong kind or shape of thing, which `catch` must not hide."""


@attrs.frozen(eq=False)
class Functions:
    """An objective and its constraints: all that a worker needs to evaluate candidates."""

    objective: Function | Objective
    constraints: Sequence[Function]
    vectorized: bool
    decode: Callable[[Floats], Any] = np.ndarray.copy  # gives each function its argument
    catch: tuple[type[Exception], ...] = ()
    objectives: int = 1

    @property
    def take_batches(self) -> bool:
        return self.vectorized or isinstance(self.objective, Objective)

    def __call__(self, x: Floats) -> Outcomes:
        """After a caught error the value is NaN, and each constraint gives a single NaN."""
        if self.take_batches:
            return self._at_batch(x)
        # Point by point, so that functions which share a simulation need keep only the last.
        return joined([self._at_point(row) for row in x])

    def _at_point(self, point: Floats) -> list[Any]:
        assert callable(self.objective)
        try:
            outcome, count = self.objective(self.decode(point)), self.objectives
            value = as_value(outcome) if count == 1 else as_objectives(outcome, (count,))
            return [value, *self._at(point)]
        except MalformedOutcome:
            raise
        except self.catch:
            return [self._failed()[0], *np.full((len(self.constraints), 1), math.nan)]

    def _at_batch(self, x: Floats) -> Outcomes:
        """After a caught error each half is tried again, so that only the failing rows are lost."""
        objective, decode, count = self.objective, self.decode, len(x)
        try:
            if isinstance(objective, Objective):
                values = self._values(objective.evaluate(x.copy()), count)
            else:
                values = self._values(objective(decode(x)), count)
            if self.vectorized:
                return [values, *(_as_rows(each(decode(x)), count) for each in self.constraints)]
            return [values, *joined([self._at(row) for row in x])]
        except MalformedOutcome:
            raise
        except self.catch:
            if count == 1:
                return [self._failed(), *np.full((len(self.constraints), 1, 1), math.nan)]
        return joined([self._at_batch(half) for half in np.array_split(x, 2)], np.concatenate)

    def _values(self, outcome: Any, count: int) -> Floats:
        if self.objectives == 1:
            return _as_values(outcome, count)
        return as_objectives(outcome, (count, self.objectives))

    def _failed(self) -> Floats:
        """The values of a batch of one point that gave a caught error."""
        return np.full(1 if self.objectives == 1 else (1, self.objectives), math.nan)

    def _at(self, point: Floats) -> list[Floats]:
        return [as_numbers(each(self.decode(point))).ravel() for each in self.constraints]


def joined(outcomes: list[list[Any]], join: Callable[[Any], Floats] = np.array) -> list[Floats]:
    """One array for each function, from what the functions gave for several points or batches."""
    return [_joined(column, join) for column in zip(*outcomes, strict=True)]


def _joined(column: Sequence[Any], join: Callable[[Any], Floats]) -> Floats:
    try:
        return join(column)
    except ValueError:
        width = max(np.shape(each)[-1] for each in column)
        return join([widened(each, width) for each in column])


def widened(outcome: Floats, width: int) -> Floats:
    """A constraint's numbers, where NaN alone may stand for any number of them."""
    if np.shape(outcome)[-1] == width:
        return outcome
    if not np.isnan(outcome).all():
        raise MalformedOutcome("a constraint must return the same number of values for every x")
    return np.full((*np.shape(outcome)[:-1], width), math.nan)


@attrs.frozen(eq=False)
class WithArguments:
    """`function(x, *arguments)` as a function of x."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self, x: Any) -> Any:
        return self.function(x, *self.arguments)


def needs_arguments(function: Function) -> bool:
    """Whether it cannot be called with x alone, or takes `*args` after x."""
    try:
        signature = inspect.signature(function)
        signature.bind(None)
    except (TypeError, ValueError) as error:  # a ValueError means that it shows no signature
        return isinstance(error, TypeError)
    return any(each.kind is each.VAR_POSITIONAL for each in [*signature.parameters.values()][1:])


def as_value(outcome: Any) -> float:
    """What an objective returned, as a float."""
    if isinstance(outcome, float):
        return outcome
    if np.size(outcome) != 1:
        found = f"an array of shape {np.shape(outcome)}; for several, set objectives"
    elif isinstance(number := np.asarray(outcome).item(), str | bytes | complex | None):
        found = repr(outcome)
    else:
        return float(number)
    raise MalformedOutcome(f"the objective must return one real number, not {found:.80}")


def as_objectives(outcome: Any, shape: tuple[int, ...]) -> Floats:
    """The objectives of a point, or a row of them for each of a batch. NaN alone stands for all."""
    try:
        values = np.array(outcome)
    except ValueError:  # ragged
        values = np.array(None)
    is_real = values.dtype.kind in "biuf"
    if is_real and values.shape == shape:
        return values.astype(np.float64, copy=False)
    if is_real and values.ndim == 0 and not np.isfinite(values):
        return np.full(shape, math.nan)
    wanted, found = f"{shape[-1]} real numbers", f"shape {values.shape}"
    if len(shape) == 2:
        wanted += f" in a row for each of the {shape[0]} candidates (np.column_stack makes that)"
    elif values.ndim < 2:
        found = str(values.size)
    raise MalformedOutcome(
        f"with objectives={shape[-1]} the function must return {wanted}, "
        f"not {found if is_real else repr(outcome):.80}"
    )


def as_numbers(outcome: Any) -> Floats:
    """What a constraint returned, as an array."""
    array = np.array(outcome, order="C", ndmin=1)
    if array.dtype.kind not in "iuf":  # True for "satisfied" would be read as a violation
        raise MalformedOutcome(
            f"a constraint must return numbers, as in g(x) <= 0, not {outcome!r:.80}"
        )
    return array.astype(np.float64, copy=False)


def _as_values(outcome: Any, count: int) -> Floats:
    values = np.array(outcome)
    if values.size != count or values.dtype.kind not in "biuf":
        found = f"shape {values.shape}" if values.dtype.kind in "biuf" else f"{outcome!r:.80}"
        raise MalformedOutcome(
            f"a vectorized objective must give one real number for each of the {count} rows "
            f"that it is given, not {found}"
        )
    return values.astype(np.float64, copy=False).ravel()


def _as_rows(outcome: Any, count: int) -> Floats:
    values = as_numbers(outcome)
    if values.shape[:1] != (count,):
        raise MalformedOutcome(
            f"a vectorized constraint must give one row for each of the {count} candidates, "
            f"not shape {values.shape}; np.column_stack joins several constraints"
        )
    return values.reshape(count, -1)
