"""Saving in the middle of a step, for functions so slow that one step outlasts many saves.

A search can only be saved between steps. But it is deterministic, so the answers that the
functions have given since then are enough to bring it back to where it was.
"""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from numba.extending import is_jitted

from swarmkit.checkpoints.recheck import changed_outcome
from swarmkit.core.arrays import Floats
from swarmkit.core.problem import Objective, Problem
from swarmkit.functions.calls import Function
from swarmkit.functions.problem import FunctionProblem

_WORTH_KEEPING = 1e-3  # seconds that a call took
_WORTH_WATCHING = 1e-4  # watching costs a call about half a microsecond


class Replay:
    """`problem` is the one given, with its Python functions watched.

    `answers` has (function's number, x, outcome) for each slow call since the last save.
    `after_slow_call` is told of each.
    """

    def __init__(self, problem: FunctionProblem, after_slow_call: Callable[[], None]) -> None:
        self.answers: list[Any] = []
        self._after_slow_call, self._slowest = after_slow_call, 0.0
        self._recalled: dict[tuple[int, bytes], Any] = {}
        self._functions: list[Function] = []
        box = problem.space
        self.problem = FunctionProblem(
            self._watched(problem.function),
            np.column_stack((box.lower, box.upper)),
            inequalities=[self._watched(each) for each in problem.inequalities],
            equalities=[self._watched(each) for each in problem.equalities],
            x0=problem.start and problem.start.x,
            integrality=box.integral,
            vectorized=problem.vectorized,
            maximize=problem.maximize,
        )

    @classmethod
    def of(cls, problem: Problem, after_slow_call: Callable[[], None]) -> "Replay | None":
        """None unless the problem's functions are called in this process."""
        if type(problem) is not FunctionProblem or problem.is_spread:
            return None
        return cls(problem, after_slow_call)

    def recall(self, answers: list[Any]) -> None:
        """Answer these calls, when they come again, as they were answered before."""
        self.answers = list(answers)
        self._recalled = {_key(number, x): outcome for number, x, outcome in answers}

    def forget_past(self) -> None:
        """Keep only the calls that are still to come again."""
        self.answers = [call for call in self.answers if _key(*call[:2]) in self._recalled]

    def is_edited(self) -> bool:
        """Whether a function now answers its first recalled call differently."""
        firsts = {number: (x, outcome) for number, x, outcome in reversed(self.answers)}
        return any(
            changed_outcome(lambda: self._functions[number](np.array(x)), outcome) is not None  # noqa: B023
            for number, (x, outcome) in firsts.items()
        )

    def is_needed(self) -> bool:
        """Whether any call was slow since this was last asked."""
        slowest, self._slowest = self._slowest, 0.0
        return slowest >= _WORTH_WATCHING or bool(self._recalled)

    def _watched(self, function: Any) -> Any:
        if isinstance(function, Objective) or is_jitted(function):
            return function
        number = len(self._functions)
        self._functions.append(function)

        def watched(x: Floats) -> Any:
            argument = x.tobytes()  # before the function can write to it
            if (number, argument) in self._recalled:
                return self._recalled.pop((number, argument))
            started = perf_counter()
            outcome = function(x)
            seconds = perf_counter() - started
            if seconds > self._slowest:
                self._slowest = seconds
            if seconds >= _WORTH_KEEPING and np.asarray(outcome).dtype.kind in "iuf":
                point = np.frombuffer(argument).reshape(x.shape)
                self.answers.append((number, point.tolist(), np.asarray(outcome).tolist()))
                self._after_slow_call()
            return outcome

        return watched


def _key(number: int, x: Any) -> tuple[int, bytes]:
    return number, np.array(x).tobytes()
