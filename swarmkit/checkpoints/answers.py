"""The log of answers: what the functions gave at each point, so that no call is made twice."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.functions.calls import Outcomes, joined

Answer = tuple[list[float], list[Any]]  # a point; its value, and each constraint's numbers


def answers_of(x: Floats, outcomes: Outcomes) -> list[Answer]:
    """A batch, point by point."""
    return [
        (point, rest) for point, *rest in zip(*map(np.ndarray.tolist, [x, *outcomes]), strict=True)
    ]


class AnswerLog:
    """Gives out each answer once, or any number of times if `reusable`.

    `past` collects those given out once; its owner adds new answers, and clears it.
    """

    def __init__(self, answers: Iterable[Answer] = (), reusable: bool = False) -> None:
        self._waiting, self._reusable = defaultdict[tuple[float, ...], deque[Any]](deque), reusable
        self.past: list[Answer] = []
        for point, outcomes in answers:
            self._waiting[tuple(point)].append(outcomes)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def __iter__(self) -> Iterator[Answer]:
        """Those not yet given out."""
        return iter([(list(x), each) for x, left in self._waiting.items() for each in left])

    def complete(self, x: Floats, evaluate: Callable[[Floats], Outcomes]) -> Outcomes:
        """The outcomes of a batch. Only the points that have no answer here go to `evaluate`."""
        if not self:
            return evaluate(x)
        known = [self._take(tuple(point)) for point in x.tolist()]
        unknown = x[[outcomes is None for outcomes in known]]
        fresh = zip(*evaluate(unknown) if len(unknown) else (), strict=True)
        return joined([outcomes or list(next(fresh)) for outcomes in known])

    def _take(self, point: tuple[float, ...]) -> list[Any] | None:
        if not (left := self._waiting.get(point)):
            return None
        if self._reusable:
            return left[0]
        self.past.append((list(point), outcomes := left.popleft()))
        if not left:
            del self._waiting[point]
        return outcomes
