"""Saving in the middle of a step, for functions so slow that one step outlasts many saves.

A search can only be saved between steps. But it is deterministic, so the answers that the
functions have given since then are enough to bring it back to where it was.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from swarmkit.checkpoints.stored import Answer, Checkpoint
from swarmkit.core import clock
from swarmkit.core.arrays import Floats
from swarmkit.core.problem import Compiled, Objective, Problem
from swarmkit.core.run import Run
from swarmkit.core.space import Space
from swarmkit.functions.calls import Functions, Outcomes, joined
from swarmkit.functions.kernels import link
from swarmkit.functions.problem import FunctionProblem, Pricer

# Seconds an evaluation, below which watching stops and above which it starts again.
_FAST, _SLOW = 1e-3, 4e-3
_ENOUGH_EVALUATIONS, _ENOUGH_SECONDS = 100, 1.0  # either tells the pace


class Replay:
    """Keeps the answers of a problem's functions, and gives them again to a resumed run.

    `watched` is the problem to search meanwhile. `on_news` is called after each answer, and
    while `workers` are busy. The `first` answer is kept for good.
    """

    def __init__(self, problem: FunctionProblem, on_news: Callable[[], None]) -> None:
        self.watched = _Watched(problem, self._price)
        self.has_unsaved = False
        self.first: Answer | None = None
        self._problem, self._on_news = problem, on_news
        self._answers: list[tuple[Floats, list[Any]]] = []
        self._recalled = defaultdict[bytes, deque[list[Any]]](deque)
        self._is_slow, self._last_look = True, (0, clock.now())

    @classmethod
    def of(cls, problem: Problem, on_news: Callable[[], None]) -> "Replay | None":
        """None unless the problem is a function that can be watched."""
        if type(problem) is FunctionProblem and _answers_alike_from_python(problem):
            return cls(problem, on_news)
        return None

    def recall(self, saved: Checkpoint) -> None:
        """Take up a checkpoint's answers."""
        self.first, self._last_look = saved.first_answer, (saved.evaluations, clock.now())
        for point, outcomes in saved.answers:
            self._recalled[np.array(point).tobytes()].append(outcomes)

    def answers(self) -> list[Answer]:
        """Those given since `forget_past`, and those recalled that are still to come."""
        self.has_unsaved = False
        to_come = [
            (np.frombuffer(key), outcomes)
            for key, waiting in list(self._recalled.items())
            for outcomes in list(waiting)
        ]
        return [_as_answer(*each) for each in self._answers + to_come]

    def forget_past(self) -> None:
        self._answers = []

    def problem_for(self, run: Run) -> FunctionProblem:
        """The watched problem while evaluations are slow, and otherwise the plain one."""
        spent, time = self._last_look
        count, seconds = run.spent - spent, clock.now() - time
        if count >= _ENOUGH_EVALUATIONS or seconds >= _ENOUGH_SECONDS:
            self._is_slow = seconds > count * (_FAST if self._is_slow else _SLOW)
            self._last_look = run.spent, clock.now()
        return self.watched if self._is_slow or self._recalled else self._problem

    def _price(self, x: Floats) -> Outcomes:
        if not self._recalled:
            return self._price_afresh(x)
        known = list(map(self._take_recalled, x))
        unknown = x[[outcomes is None for outcomes in known]]
        fresh = _by_point(self._price_afresh(unknown) if len(unknown) else [])
        return joined([outcomes or next(fresh) for outcomes in known])

    def _take_recalled(self, point: Floats) -> list[Any] | None:
        if not (waiting := self._recalled.get(key := point.tobytes())):
            return None
        outcomes = waiting.popleft()
        if not waiting:
            self._recalled.pop(key, None)
        self._answers.append((point.copy(), outcomes))
        return outcomes

    def _price_afresh(self, x: Floats) -> Outcomes:
        price = self._problem.price
        if not isinstance(price, Functions):
            return price(x, self._keep)
        pieces = []
        for rows in [x] if price.take_batches else x[:, np.newaxis]:
            pieces.append(price(rows))
            self._keep(rows, pieces[-1])
        return pieces[0] if len(pieces) == 1 else joined(pieces, np.concatenate)

    def _keep(self, rows: Floats, outcomes: Outcomes) -> None:
        self._answers += zip(rows.copy(), _by_point(outcomes), strict=True)
        if len(rows):
            self.has_unsaved, self.first = True, self.first or _as_answer(*self._answers[0])
        self._on_news()


def _answers_alike_from_python(problem: FunctionProblem) -> bool:
    """Moves, and `fastmath` code once it is inlined into a kernel, round differently."""
    if isinstance(problem.function, Objective):
        return not (problem.compiled(problem.space) or problem.moves(problem.space, 1))
    functions = problem.function, *problem.inequalities, *problem.equalities
    is_loose = any(getattr(each, "targetoptions", {}).get("fastmath") for each in functions)
    return problem.prefers_batches or not is_loose


def _as_answer(point: Floats, outcomes: list[Any]) -> Answer:
    return point.tolist(), [np.asarray(each).tolist() for each in outcomes]


def _by_point(outcomes: Outcomes) -> Iterator[list[Any]]:
    return map(list, zip(*outcomes, strict=True))


class _Watched(FunctionProblem):
    """An equal problem, which calls its functions through `price`."""

    def __init__(self, problem: FunctionProblem, price: Pricer) -> None:
        vars(self).update(vars(problem), price=price)

    def compiled(self, space: Space) -> Compiled | None:
        """A point at a time wherever the plain problem goes so, or a target would stop it later."""
        if self.prefers_batches:
            return None
        violation = 0.0

        def value(point: Floats) -> float:
            nonlocal violation
            (found,), (violation,) = self.evaluate(point[np.newaxis], space, 1)
            return found

        return link(value, [(lambda _: violation, False)] * self.constrained, space)
