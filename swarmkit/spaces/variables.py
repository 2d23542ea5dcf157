"""Named variables of several kinds, which the user's function takes as a dict."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real as Number
from typing import Any

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import naming, unknown
from swarmkit.core.operators import Crossover, Neighbourhood
from swarmkit.core.parameters import check
from swarmkit.spaces.box import Box


@attrs.frozen
class Real:
    """A real number between two bounds. With `log` it is searched by its logarithm."""

    lower: float
    upper: float
    log: bool = False

    def __attrs_post_init__(self) -> None:
        check("log", self.log, "bool")
        _check_bounds(self.lower, self.upper)
        if self.log and self.lower <= 0:
            raise ValueError(f"log=True needs bounds above 0, not {self.lower} to {self.upper}")

    def _range(self) -> tuple[float, float]:
        return self._encode(self.lower), self._encode(self.upper)

    def _encode(self, value: Any) -> float:
        _check_within(value, self.lower, self.upper)
        return math.log10(value) if self.log else value

    def _decode(self, x: float) -> float:
        if not self.log:
            return x
        number = float(f"{10.0**x:.14g}")  # so that a start or a bound comes back as it was given
        return float(min(max(number, self.lower), self.upper))


@attrs.frozen
class Integer:
    """A whole number between two bounds, both of which it may equal."""

    lower: int
    upper: int

    def __attrs_post_init__(self) -> None:
        _check_bounds(self.lower, self.upper)
        if self.lower % 1 or self.upper % 1 or max(-self.lower, self.upper) > 2**53:
            raise ValueError(
                f"an Integer's bounds must be whole numbers within ±2**53, "
                f"not {self.lower} and {self.upper}"
            )

    def _range(self) -> tuple[float, float]:
        return self.lower, self.upper

    def _encode(self, value: Any) -> float:
        _check_within(value, self.lower, self.upper)
        return value

    def _decode(self, x: float) -> int:
        return round(x)


def _as_options(given: Iterable[Any]) -> tuple[Any, ...]:
    # The order of a set changes from one process to the next, and a seed's result with it.
    if isinstance(given, str | bytes | set | frozenset) or not isinstance(given, Iterable):
        raise TypeError(f"a Choice takes a list of options, not {given!r:.80}")
    if not (options := tuple(given)):
        raise ValueError("a Choice needs at least one option")
    return options


@attrs.frozen
class Choice:
    """One of some objects of any kind, which have no order."""

    options: tuple[Any, ...] = attrs.field(converter=_as_options)

    def _range(self) -> tuple[float, float]:
        return 0, len(self.options) - 1

    def _encode(self, value: Any) -> float:
        for matches in operator.is_, np.array_equal:
            for index, option in enumerate(self.options):
                if matches(option, value):
                    return index
        raise ValueError(f"{value!r:.80} is not among the options {self.options!r:.200}")

    def _decode(self, x: float) -> Any:
        return self.options[round(x)]


Variable = Real | Integer | Choice


class Variables(Box):
    """A dict of `Real`, `Integer`, `Choice` or (lower, upper) pairs.

    A candidate holds a real, its logarithm to base 10, an integer, or the index of an option.
    """

    def __init__(self, variables: Mapping[str, Variable | Sequence[float]]) -> None:
        if not variables:
            raise ValueError("bounds need at least one variable")
        self.variables = {name: _as_variable(name, each) for name, each in variables.items()}
        kinds = self.variables.values()
        lower, upper = zip(*(each._range() for each in kinds), strict=True)
        super().__init__(lower, upper, [not isinstance(each, Real) for each in kinds])
        self.unordered = np.array([isinstance(each, Choice) for each in kinds])

    def identity(self) -> dict[str, Any]:
        return {"the variables": self.variables}

    def decode(self, x: Floats) -> dict[str, Any]:
        """A dict of plain values; for rows of candidates, a dict of arrays."""
        named = zip(self.variables.items(), np.transpose(x).tolist(), strict=True)
        if np.ndim(x) == 1:
            return {name: variable._decode(entry) for (name, variable), entry in named}
        return {name: _decode_column(variable, column) for (name, variable), column in named}

    def encode(self, decoded: Any) -> Floats:
        if not isinstance(decoded, Mapping):
            raise TypeError(f"named variables are given as a dict, not as {decoded!r:.80}")
        for name in decoded.keys() - self.variables.keys():
            raise ValueError(unknown("variable", str(name), map(str, self.variables)))
        x = np.empty(self.size)
        for i, (name, variable) in enumerate(self.variables.items()):
            with naming(f"variable {name!r}"):
                if name not in decoded:
                    raise ValueError("its value is missing")
                x[i] = variable._encode(decoded[name])
        return x

    def steps(self) -> Sequence[Neighbourhood]:
        """A Gaussian step in one number, or another option for one choice."""
        from swarmkit.spaces.variable_operators import Mixed, step_or_redraw

        return [Neighbourhood(step_or_redraw, Mixed.of(self))]

    def joint_steps(self) -> Sequence[Neighbourhood]:
        """A Gaussian step in every number, and now and then another option for a choice."""
        from swarmkit.spaces.variable_operators import Mixed, joint_step_or_redraw

        return [Neighbourhood(joint_step_or_redraw, Mixed.of(self), cost=self.size)]

    def mutation(self, index: float) -> Neighbourhood:
        """Polynomial mutation of a number, or another option for a choice."""
        from swarmkit.spaces.variable_operators import Mixed, mutate_or_redraw

        return Neighbourhood(mutate_or_redraw, Mixed.of(self, index))

    def crossover(self, index: float) -> Crossover:
        """Simulated binary crossover of the numbers, and uniform crossover of the choices."""
        from swarmkit.spaces.variable_operators import Mixed, blend_or_exchange

        return Crossover(blend_or_exchange, Mixed.of(self, index))


def _as_variable(name: str, given: Any) -> Variable:
    if isinstance(given, Variable):
        return given
    is_pair = isinstance(given, tuple | list | np.ndarray) and len(given) == 2
    if not (is_pair and all(isinstance(b, Number) and not isinstance(b, bool) for b in given)):
        raise TypeError(
            f"variable {name!r} must be a Real, an Integer, a Choice or a (lower, upper) pair "
            f"of numbers, not {given!r:.80}"
        )
    with naming(f"variable {name!r}"):
        return Real(float(given[0]), float(given[1]))


def _decode_column(variable: Variable, column: list[float]) -> Array:
    kind = {Real: np.float64, Integer: np.int64, Choice: object}[type(variable)]
    return np.fromiter(map(variable._decode, column), kind, len(column))


def _check_bounds(lower: Any, upper: Any) -> None:
    if not (isinstance(lower, Number) and isinstance(upper, Number)):
        raise TypeError(f"bounds must be numbers, not {lower!r:.40} and {upper!r:.40}")
    if not -1e300 < float(lower) <= float(upper) < 1e300:
        raise ValueError(f"bounds must be finite and the lower first, not {lower} and {upper}")


def _check_within(value: Any, lower: float, upper: float) -> None:
    if not (isinstance(value, Number) and lower <= float(value) <= upper):
        raise ValueError(f"{value!r:.80} is not a number from {lower} to {upper}")
