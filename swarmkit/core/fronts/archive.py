"""The non-dominated points of all that a run has evaluated, in bounded memory."""

import math
from typing import TYPE_CHECKING, Any

import moocore
import numpy as np

from swarmkit.core.archive import Archive
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.errors import Unsuitable
from swarmkit.core.fronts.front import Front, Stage
from swarmkit.core.fronts.host import FrontEvaluatorHost
from swarmkit.core.fronts.indicators import hypervolume
from swarmkit.core.fronts.result import FrontResult
from swarmkit.core.fronts.sorting import sorted_fronts
from swarmkit.core.fronts.subsets import thin, thin_by_igd
from swarmkit.core.handler import Deb
from swarmkit.core.history import History
from swarmkit.core.population import Population, Score, Solution

if TYPE_CHECKING:
    from swarmkit.core.problem import Problem
    from swarmkit.core.run import Run

_MOST_POINTS, _MOST_NUMBERS = 40_000, 2**23  # that an archive holds; the second is 64 MB
_LOG_ROWS = 2048
_FIRST_STAGE, _STAGE_GROWTH = 8, 1.6  # evaluations at which the history records a stage
_STAGE_POINTS, _STAGE_CANDIDATES = 100, 1000  # kept for a stage, and the latest to choose from


class ParetoArchive(Archive):
    """Points are rows: the violation, the objectives (all minimised), and then the candidate.

    An evaluator writes every point to `log`, and calls `flush` once `logged` reaches `room`. Only
    that call thins, so the front does not depend on where a run paused.
    """

    host = FrontEvaluatorHost

    def __init__(self, problem: "Problem") -> None:
        space = problem.space_of()
        self.objectives, self._size, self._kind = problem.objectives, problem.front_size, space.kind
        width = 1 + self.objectives + space.size
        self._capacity = max(min(_MOST_POINTS, _MOST_NUMBERS // width), 10 * self._size)
        self.log, self.logged = np.empty((min(_LOG_ROWS, self._capacity // 4), width)), 0
        self._flushed, self._next_stage = 0, _FIRST_STAGE
        self._blocks: list[Floats] = []  # dominated points stay until room is needed
        self._recent: list[Floats] = []  # the same since the last stage, and that stage; without x
        self._stages: list[Stage] = []
        self._handed_up = 0  # stages that a hybrid has taken over
        self._part: tuple[int, Floats] | None = None  # the seed and points of the latest part
        self._front: Front | None = None
        self._scored: tuple[Front, list[tuple[Stage, float]]] | None = None
        self.source = "received"  # the optimizer that evaluated last

    def require_fit(self, run: "Run") -> None:
        if run.budget.target is not None:
            raise ValueError("target is one value, so it cannot go with several objectives")
        if not isinstance(run.handler, Deb):
            raise ValueError(f"several objectives go by Deb's rules, not by {run.handler}")
        if run.space.kind != self._kind:
            raise Unsuitable(f"{run.optimizer.name} must search {self._kind} to find a front")

    @property
    def is_empty(self) -> bool:
        return not (self.logged or self._blocks or self._part)

    @property
    def incumbent(self) -> Front | None:
        if self._front is None and not self.is_empty:
            points = self._points()
            points = points[thin(self._values(points), self._size)]
            points = points[np.lexsort(self._values(points).T[::-1])]
            columns = points[:, 1 + self.objectives :], self._values(points), points[:, 0]
            self._front = Front.of(Population(*map(np.ascontiguousarray, columns)), self._kind)
        return self._front

    def order(self, pool: Population, run: "Run") -> Integers:
        """By front, and within one by crowding distance, as in NSGA-II."""
        sorting = sorted_fronts(pool)
        return np.lexsort((-sorting.crowding, sorting.ranks))

    # From the evaluator

    @property
    def room(self) -> int:
        return min(len(self.log), self._next_stage - self._flushed)

    def note(self, logged: int, source: str) -> None:
        """Learn how far the log has been filled."""
        if logged > self.logged:
            self.logged, self.source, self._front = logged, source, None

    def flush(self, evaluations: int, time: float) -> None:
        block = self.log[: self.logged].copy()
        self._flushed, self.logged = self._flushed + self.logged, 0
        self._add(block)
        if self._flushed >= self._next_stage:
            self._next_stage = math.ceil(_STAGE_GROWTH * self._flushed)
            (recent,) = self._recent = [self._outline()]
            violation = float(recent[0, 0])
            self._stages.append(Stage(evaluations, time, recent[:, 1:], violation, self.source))

    # From other runs

    def receive(self, solution: Solution) -> None:
        if isinstance(solution, Front):
            self._add(_rows(solution.members))

    receive_start = receive  # so that a search can go on from a front without evaluating it again

    def keep_only(self, members: Population) -> None:
        """Forget all points but these, as when estimates take the place of noisy draws."""
        self.logged, self._blocks, self._recent, self._part = 0, [], [], None
        self._add(_rows(members))

    def solution_from(self, migrant: Population, kind: str) -> Solution:
        """The whole front, which holds the migrant."""
        assert self.incumbent is not None
        return self.incumbent

    def absorb(self, part: Archive, offset: int, seed: int) -> bool:
        """A part's points replace those that it had before, until another part takes its turn."""
        assert isinstance(part, ParetoArchive)
        if part.is_empty:
            return False
        if self._part and self._part[0] != seed:
            self._add(self._part[1])
        self._part, self._front, self.source = (seed, part._points()), None, part.source
        fresh, part._handed_up = part._stages[part._handed_up :], len(part._stages)
        self._stages += [stage._replace(evaluations=stage.evaluations + offset) for stage in fresh]
        return True

    # The result

    def conclude(
        self, problem: "Problem", model: object, threads: int
    ) -> tuple[type[FrontResult], dict[str, Any]]:
        front, sign = self.incumbent, -1.0 if problem.maximize else 1.0
        assert front is not None
        decode = problem.encodings()[self._kind].decode
        xs = [decode(x) for x in front.members.x]
        return FrontResult, {
            "x": decode(front.x),
            "value": front.user_value(sign),
            "violation": front.violation,
            "front": sign * front.members.values,
            "xs": np.array(xs) if isinstance(xs[0], np.ndarray) else xs,
            "reference": sign * front.reference,
            "earlier_fronts": [sign * stage.values for stage, _ in self._gains()],
            "maximize": problem.maximize,
        }

    def history(
        self, sign: float, final_value: float, started: float, end: tuple[int, float]
    ) -> History:
        """The stages at which the hypervolume had grown, up to the final reference point."""
        front, gains = self.incumbent, self._gains()
        assert front is not None
        rows = [(stage.evaluations, stage.time, volume, stage.violation) for stage, volume in gains]
        rows.append((*end, final_value, front.violation))
        spent, times, volumes, violations = np.array(rows).T
        seconds = np.maximum.accumulate(np.maximum(times - started, 0))
        sources = [*(stage.source for stage, _ in gains), self.source]
        return History(spent.astype(np.int64), seconds, volumes, violations, sources)

    def _gains(self) -> list[tuple[Stage, float]]:
        """The stages that beat those before them but not the front, with their hypervolumes."""
        front = self.incumbent
        assert front is not None
        if self._scored is None or self._scored[0] is not front:
            gains, record = [], Score()
            for stage in self._stages:
                volume = 0.0 if stage.violation else hypervolume(stage.values, front.reference)
                score = Score(stage.violation, -volume)
                if front.score < score < record and stage.violation < math.inf:
                    gains.append((stage, volume))
                    record = score
            self._scored = front, gains
        return self._scored[1]

    # Saving

    def stages(self, started: float) -> list[tuple[Any, ...]]:
        return [(*stage._replace(time=stage.time - started),) for stage in self._stages]

    def inherit(
        self, best: Solution, history: History, stages: list[Any], sign: float, started: float
    ) -> None:
        self.receive(best)
        self._stages = _from_ages(stages, started)

    def snapshot(self, started: float) -> dict[str, Any]:
        saved = {name: getattr(self, name) for name in _SAVED}
        return saved | {"log": self.log[: self.logged], "stages": self.stages(started)}

    def restore(self, saved: dict[str, Any], started: float) -> None:
        vars(self).update({name: saved[name] for name in _SAVED})
        self.log[: self.logged], self._stages = saved["log"], _from_ages(saved["stages"], started)

    def _values(self, points: Floats) -> Floats:
        return points[:, 1 : 1 + self.objectives]

    def _survivors(self, points: Floats) -> Integers:
        """The places of the non-dominated points. Of equal ones the first stays."""
        violations = points[:, 0]
        if not violations.any():
            return np.flatnonzero(moocore.is_nondominated(self._values(points)))
        places = np.flatnonzero(violations == violations.min())
        if violations[places[0]] == math.inf:
            return places[[self._values(points)[places, 0].argmin()]]
        return places[moocore.is_nondominated(self._values(points)[places])]

    def _points(self) -> Floats:
        return self._merged([*self._blocks, *(self._part or ())[1:], self.log[: self.logged]])

    def _merged(self, blocks: list[Floats]) -> Floats:
        """The non-dominated points of several blocks, without a copy of the other candidates."""
        outcomes = np.concatenate([block[:, : 1 + self.objectives] for block in blocks])
        kept = np.zeros(len(outcomes), bool)
        kept[self._survivors(outcomes)] = True
        masks = np.split(kept, np.cumsum([len(block) for block in blocks[:-1]], dtype=int))
        return np.concatenate(
            [block.compress(mask, 0) for block, mask in zip(blocks, masks, strict=True)]
        )

    def _outline(self) -> Floats:
        """A few points, without their candidates, that stand for the front."""
        recent = np.concatenate(self._recent)
        if (violations := recent[:, 0]).any():
            recent = recent[violations == violations.min()]
        if recent[0, 0] > 0:
            return recent[:1]
        if len(recent) > _STAGE_CANDIDATES:  # the last stage's points come first
            recent = np.concatenate((recent[:_STAGE_POINTS], recent[-_STAGE_CANDIDATES:]))
        return recent[thin_by_igd(recent[:, 1:], min(self._size, _STAGE_POINTS))]

    def _add(self, block: Floats) -> None:
        self._blocks.append(block)
        self._recent.append(block[:, : 1 + self.objectives].copy())
        self._front = None
        if sum(map(len, self._recent)) > self._capacity:
            self._recent = [self._outline()]
        if sum(map(len, self._blocks)) > self._capacity:
            points = self._merged(self._blocks)
            if 2 * len(points) > self._capacity:
                count = max(self._capacity // 20, 4 * self._size)
                points = points[thin_by_igd(self._values(points), count)]
            self._blocks = [points]


_SAVED = "logged", "source", "_flushed", "_next_stage", "_blocks", "_recent", "_handed_up", "_part"


def _rows(members: Population) -> Floats:
    return np.column_stack((members.violations, members.values, members.x))


def _from_ages(stages: list[Any], started: float) -> list[Stage]:
    return [Stage(evaluations, started + age, *rest) for evaluations, age, *rest in stages]
