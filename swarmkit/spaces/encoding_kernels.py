"""The kernels that turn random keys into a permutation, and logarithms into their numbers."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from swarmkit.core.compiled.known_points import hash_point
from swarmkit.core.compiled.nesting import INNER, Inner, inner_evaluate
from swarmkit.core.objective import Compiled
from swarmkit.kernels import Floats, Integers, kernel, layout, leaf, unpack
from swarmkit.kernels.variation import clip


class _OfKeys(NamedTuple):
    objective: Inner


class LogBox(NamedTuple):
    """The bounds of a box, and the variables that are searched by their logarithms."""

    lower: Floats
    upper: Floats
    indices: Integers


class _OfLogarithms(NamedTuple):
    objective: Inner
    box: LogBox
    point: Floats


_OF_KEYS = layout(_OfKeys, objective=INNER)
_LOG_BOX = layout(LogBox, lower=float64[::1], upper=float64[::1], indices=int64[::1])
_OF_LOGARITHMS = layout(_OfLogarithms, objective=INNER, box=_LOG_BOX, point=float64[::1])


def of_keys(objective: Compiled) -> Compiled:
    return Compiled(_OfKeys(Inner.of_compiled(objective)), _evaluate_keys)


@kernel
def _sorted_items(keys: Floats) -> Floats:
    return np.argsort(keys, kind="mergesort").astype(np.float64)


@kernel
def _evaluate_keys(context: int, keys: Floats) -> tuple[float, float]:
    return inner_evaluate(unpack(context, _OF_KEYS).objective, _sorted_items(keys))


@kernel
def hash_keys(keys: Floats) -> int:
    return hash_point(_sorted_items(keys))


def of_logarithms(objective: Compiled, box: LogBox) -> Compiled:
    context = _OfLogarithms(Inner.of_compiled(objective), box, np.empty(len(box.lower)))
    return Compiled(context, _evaluate_logarithms)


@leaf
def expand_rows(box: LogBox, x: Floats) -> None:
    """Replace the logarithms in each row by their numbers."""
    for row in range(len(x)):
        _expand(box, x[row])


@leaf
def _expand(box: LogBox, x: Floats) -> None:
    for i in box.indices:
        x[i] = clip(10.0 ** x[i], box.lower[i], box.upper[i])


@leaf
def _evaluate_logarithms(context: int, x: Floats) -> tuple[float, float]:
    objective, box, point = unpack(context, _OF_LOGARITHMS)
    for i in range(len(x)):
        point[i] = x[i]
    _expand(box, point)
    return inner_evaluate(objective, point)
