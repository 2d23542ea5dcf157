"""The kernel that sorts random keys for a compiled objective of permutations."""

from typing import NamedTuple

import numpy as np
from numba import float64

from swarmkit.core.compiled.nesting import INNER, Inner, inner_evaluate
from swarmkit.core.objective import Compiled
from swarmkit.kernels import Floats, kernel, layout, unpack


class _Sorting(NamedTuple):
    objective: Inner
    permutation: Floats


_SORTING = layout(_Sorting, objective=INNER, permutation=float64[::1])


def of_keys(objective: Compiled, size: int) -> Compiled:
    return Compiled(_Sorting(Inner.of_compiled(objective), np.empty(size)), _evaluate)


@kernel
def _evaluate(context: int, keys: Floats) -> tuple[float, float]:
    objective, permutation = unpack(context, _SORTING)
    for place, item in enumerate(np.argsort(keys, kind="mergesort")):
        permutation[place] = item
    return inner_evaluate(objective, permutation)
