"""A search in progress, as its optimizer sees it."""

import functools
import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core import clock
from swarmkit.core.archive import IncumbentArchive
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.budget import Budget
from swarmkit.core.counters import Counters
from swarmkit.core.errors import Unsuitable
from swarmkit.core.evaluated import EvaluatedPoints
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.memory import require_memory
from swarmkit.core.objective import Kernel
from swarmkit.core.optimizer import Optimizer, settle
from swarmkit.core.population import Population, Score, Solution
from swarmkit.core.problem import Encoding, Problem

if TYPE_CHECKING:
    from swarmkit.core.compiled.host import EvaluatorHost
    from swarmkit.core.team import Team

State = TypeVar("State")
Cached = TypeVar("Cached")


class Run(ABC, Generic[State]):
    """All that an optimizer reads and changes. Annotate it as `Run[MyState]` to type its state.

    `state` is plain data that is saved with the run, and None at first. `cache` holds what can be
    rebuilt. `starts` are candidates that were handed in before the first step. `model` is what the
    method learnt beyond the solution, and goes to the result.
    """

    state: State

    def __init__(
        self,
        optimizer: Optimizer,
        problem: Problem,
        budget: Budget,
        handler: ConstraintHandler,
        seed: int,
        threads: int,
    ) -> None:
        self.optimizer, self.space = settle(optimizer, problem, budget)
        for module in ("swarmkit.core.compiled.host", *self.optimizer.modules):
            clock.load(module)
        self.problem, self.handler, self.seed, self.threads = problem, handler, seed, threads
        planned = budget.evaluations
        if not budget.limited:
            planned = self.optimizer.default_evaluations(problem, self.space)
        self.state = None  # type: ignore[assignment]
        self.model: object = None
        self.cache: dict[str, Any] = {}
        self.starts: list[Floats] = []
        self._archive = problem.new_archive()
        self._counters = Counters(budget, planned, self._archive)
        if problem.evaluates_once and 1 < (points := self._encoding().points) < math.inf:
            self._counters.known = EvaluatedPoints(points, planned, problem.objectives)
        self._archive.require_fit(self)
        self._entropy, self._finished = seed, ""

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """The only source of random numbers outside kernels."""
        return np.random.default_rng(self._entropy)

    def cached(self, key: str, build: Callable[[], Cached]) -> Cached:
        """`cache[key]`, which is built if it is missing."""
        if key not in self.cache:
            self.cache[key] = build()
        return self.cache[key]

    @property
    @abstractmethod
    def team(self) -> "Team":
        """The inner runs that a hybrid drives."""

    # The budget

    @property
    def budget(self) -> Budget:
        return self._counters.budget

    @property
    def spent(self) -> int:
        return self._counters.spent

    @property
    def remaining(self) -> int:
        """The evaluations still allowed: 0 once any limit is reached, vast if there is none."""
        return self._counters.remaining

    @property
    def seconds_left(self) -> float:
        return self._counters.deadline - clock.now()

    @property
    def progress(self) -> float:
        """From 0 to 1: by evaluations, or by the clock where that is the only limit."""
        return self._counters.progress

    @property
    def going(self) -> bool:
        """Whether to take another step before returning to the caller."""
        return not self._finished and self._counters.going

    def share(self, fraction: float = 1.0) -> Budget:
        """A fraction of the budget that is left. With no limit here, that too has none."""
        planned = self._counters.planned
        evaluations = (
            None if planned is None else math.ceil(fraction * max(planned - self.spent, 0))
        )
        seconds = None if self.budget.seconds is None else fraction * max(self.seconds_left, 0)
        return Budget(evaluations, seconds, self.budget.target)

    def reserve(self, seconds: float) -> None:
        """Leave time for the result: reach `max_seconds` this much early, or at most halfway."""
        if (allowed := self.budget.seconds) is not None:
            time = self._counters.started + max(allowed - seconds, allowed / 2)
            self._counters.end = self._counters.end._replace(time=time)

    def finish(self, reason: Literal["converged", "plateau"] = "converged") -> None:
        """End the run: the optimizer has nothing more to try."""
        self._finished = reason

    # Evaluating and ranking

    def sample(self, count: int) -> Floats:
        """The space's initial candidates, the first of them replaced by any starting points."""
        try:
            require_memory(16 * count * self.space.size, f"{count:,} candidates", "ask for fewer")
        except Unsuitable as refusal:
            raise Unsuitable(f"{self.optimizer.name} {refusal}") from None
        return self.with_starts(self.space.initial(self.rng, count))

    def start_from_if_best(self, newcomer: Population) -> None:
        """Make a migrant the only start, if it is the best so far."""
        best = self.incumbent
        if best and (newcomer.violations[0], newcomer.values[0]) <= (best.violation, best.value):
            self.starts = [newcomer.x[0].copy()]

    def with_starts(self, x: Floats) -> Floats:
        """Write the starting points over the first rows of x. They are handed out once.

        If there are too many, all are evaluated and the best are taken.
        """
        starts: Any = self.starts
        if len(starts) > len(x):
            starts = self.best(self.evaluate(np.array(starts)), len(x)).x
        for row, start in zip(x, starts, strict=False):
            row[:] = start
        self.starts = []
        return x

    def evaluate(self, x: Floats) -> Population:
        """Repair and evaluate candidates. Those beyond the budget come back infinitely bad."""
        if np.ndim(x) != 2:
            raise ValueError(f"candidates must be the rows of a matrix, not of shape {np.shape(x)}")
        return self._evaluator.evaluate(self.space.repair(x))

    def call(self, kernel: Kernel, *arguments: Any, slots: int = 0) -> Any:
        """Run `kernel(evaluator, *arguments)`, with move caches for `slots` candidates."""
        return self._evaluator.call(kernel, arguments, slots)

    def forget_moves(self, slot: int) -> None:
        """Say that the candidate in a slot was changed other than by a move."""
        self._evaluator.forget(slot)

    def order(self, pool: Population) -> Integers:
        """The members' indices from best to worst, by the run's handler. Ties keep their order.

        With several objectives they go by non-dominated front, and then by crowding distance.
        """
        return self._archive.order(pool, self)

    @property
    def first_violations(self) -> Floats:
        """Those of the first evaluations, sorted, which give a handler its scale."""
        return self._evaluator.first_violations

    def best(self, pool: Population, count: int) -> Population:
        """The first `count` members by `order`."""
        return pool[self.order(pool)[:count]]

    @property
    def incumbent(self) -> Solution | None:
        """The best so far, by Deb's rules. With several objectives it is the thinned Front."""
        return self._archive.incumbent

    @property
    def best_score(self) -> Score:
        """The incumbent's score, which is infinite at first."""
        return self.incumbent.score if self.incumbent else Score()

    # For an optimizer that evaluates candidates itself

    @property
    def sign(self) -> float:
        """The factor between the user's values and the run's, which are always minimised."""
        return -1.0 if self.problem.maximize else 1.0

    def record(self, x: Floats, values: Floats, violations: Floats) -> Population:
        """Like `evaluate`, given the outcomes in the user's sign for at most `remaining` rows."""
        spent, batch = self.spent + len(x), self._evaluator.record(x, values, violations)
        self._counters.spent = spent  # known points count too, since they were evaluated again
        return batch

    def charge(self, evaluations: int = 1) -> None:
        """Count work that the optimizer evaluated itself, such as a pass of a local search."""
        self._counters.spent += evaluations

    def report(
        self,
        x: ArrayLike,
        value: float,
        violation: float = 0.0,
        kind: str = "",
        trail: Floats | None = None,
    ) -> None:
        """Offer a solution, in the run's sign and in the run's space or that of `kind`.

        A step that made many gains gives them as `trail`, for the history: one row for each, of
        evaluations ago, seconds ago and value. The last row is this solution.
        """
        if not isinstance(self._archive, IncumbentArchive):
            raise TypeError("report takes one value; with several objectives, use record")
        score = Score() if math.isnan(value) else Score(float(violation), float(value))
        if not self._archive.improved_by(score):
            return
        point = np.array(x, dtype=np.float64).ravel()
        best = Solution(point, score.value, score.violation, kind or self.space.kind)
        spent, now = self.spent, clock.now()
        *earlier, last = [[0, 0.0, best.value]] if trail is None else trail.tolist()
        entries = [
            (spent - evaluations, now - seconds, passed, 0.0)
            for evaluations, seconds, passed in earlier
            if passed > best.value and self._archive.improved_by(Score(0.0, passed))
        ]
        entries.append((spent - last[0], now - last[1], best.value, best.violation))
        self._archive.record(best, np.array(entries), [self.optimizer.name] * len(entries))

    def _encoding(self) -> Encoding:
        return self.problem.encodings()[self.space.kind]

    @functools.cached_property
    def _evaluator(self) -> "EvaluatorHost[Any]":
        return self._archive.host(
            self._encoding(),
            self.space,
            self.sign,
            self.handler,
            self._counters,
            self._archive,
            threads=self.threads,
            source=self.optimizer.name,
            seed=self._derive_seed("stream"),
        )

    def _derive_seed(self, purpose: str) -> int:
        digest = hashlib.blake2b(f"{self._entropy} {purpose}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little")
