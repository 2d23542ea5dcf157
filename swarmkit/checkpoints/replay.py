"""Saving in the middle of a step, for functions so slow that one step outlasts many saves.

A search can only be saved between steps. But it is deterministic, so the answers that the
functions have given since then are enough to bring it back to where it was.
"""

from collections.abc import Callable

import numpy as np

from swarmkit.checkpoints.answers import Answer, AnswerLog, answers_of
from swarmkit.core.arrays import Floats
from swarmkit.core.objective import Compiled, Objective
from swarmkit.core.problem import Problem
from swarmkit.functions.calls import Functions, Outcomes, joined
from swarmkit.functions.problem import FunctionObjective, FunctionProblem


def can_be_logged(problem: Problem) -> bool:
    """Moves, and `fastmath` code once it is inlined into a kernel, round otherwise from Python."""
    if type(problem) is not FunctionProblem:
        return False
    if isinstance(problem.function, Objective):
        return not (problem.objective.compiled() or problem.objective.moves(1))
    functions = problem.function, *problem.inequalities, *problem.equalities
    is_loose = any(getattr(each, "targetoptions", {}).get("fastmath") for each in functions)
    return problem.prefers_batches or not is_loose


class LoggedProblem(FunctionProblem):
    """An equal problem, which takes its answers from `log` and calls the functions for the rest.

    `on_answers` gets those of each call, and an empty list now and then while workers are busy.
    """

    def __init__(
        self, problem: Problem, log: AnswerLog, on_answers: Callable[[list[Answer]], None]
    ) -> None:
        vars(self).update(vars(problem))
        call = self.call

        def report(rows: Floats, outcomes: Outcomes) -> Outcomes:
            on_answers(answers_of(rows, outcomes))
            return outcomes

        def evaluate(x: Floats) -> Outcomes:
            if not isinstance(call, Functions):  # a pool of workers
                return call(x, report)
            batches = [x] if call.take_batches else x[:, np.newaxis]
            return joined([report(rows, call(rows)) for rows in batches], np.concatenate)

        self.call = lambda x: log.complete(x, evaluate)

    @property
    def objective(self) -> Objective:
        return _LoggedObjective(self)


class _LoggedObjective(FunctionObjective):
    def compiled(self) -> Compiled | None:
        """A point at a time wherever the plain problem goes so, or a target would stop it later."""
        is_plain = not self.problem.prefers_batches and self.problem.objectives == 1
        return self.point_by_point() if is_plain else None
