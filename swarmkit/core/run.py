"""One search in progress: all that an optimizer sees and changes."""

import functools
import hashlib
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core import clock
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.budget import Budget
from swarmkit.core.errors import Unsuitable
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.memory import require_memory
from swarmkit.core.optimizer import Optimizer, settle
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Kernel, Problem
from swarmkit.core.tally import UNLIMITED, Accounts, Tally
from swarmkit.core.team import Team

if TYPE_CHECKING:
    from swarmkit.core.compiled.bridge import Bridge

_IDLE_STEPS = 10_000


class Run:
    """`state` is plain data that is saved with the run; `cache` holds what can be rebuilt."""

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
        for module in ("swarmkit.core.compiled.bridge", *self.optimizer.modules):
            clock.load(module)
        self.problem, self.handler, self.seed, self.threads = problem, handler, seed, threads
        self._entropy = seed  # of every random stream; `inherit` changes it
        planned = budget.evaluations
        if not budget.limited:
            planned = self.optimizer.default_evaluations(problem, self.space)
        self.tally = Tally(budget, planned)
        self.state: Any = None
        self.model: Any = None  # what the method learnt beyond the solution; goes to the result
        self.cache: dict[str, Any] = {}
        self.starts: list[Floats] = []  # candidates handed in before the first step
        self._begun = self._finished = False

    # What an optimizer reads

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._entropy)

    @property
    def budget(self) -> Budget:
        return self.tally.budget

    @property
    def sign(self) -> float:
        """The factor between the user's values and the run's, which are always minimised."""
        return -1.0 if self.problem.maximize else 1.0

    @property
    def spent(self) -> int:
        return self.tally.spent

    @property
    def remaining(self) -> int:
        """The evaluations still allowed: 0 once any limit is reached, vast if there is none."""
        return self.tally.ceiling - self.tally.spent

    @property
    def seconds_left(self) -> float:
        return min(self.tally.deadline, self.tally.cut_off) - clock.now()

    @property
    def progress(self) -> float:
        """From 0 to 1: by evaluations, or by the clock where that is the only limit."""
        return self.tally.progress

    @property
    def incumbent(self) -> Solution | None:
        """The best so far, by Deb's rules."""
        return self.tally.incumbent

    @property
    def best_score(self) -> tuple[float, float]:
        """The incumbent's (violation, value), which sort by Deb's rules; infinite at first."""
        best = self.tally.incumbent
        return (best.violation, best.value) if best else (math.inf, math.inf)

    @property
    def going(self) -> bool:
        """Whether to take another step before returning to the caller."""
        return not self._finished and self.tally.going

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, or None if it is not."""
        return self.tally.stop_reason or ("converged" if self._finished else None)

    # Pricing and ranking

    def sample(self, count: int) -> Floats:
        """The problem's random candidates, the first of them replaced by any starting points."""
        try:
            require_memory(16 * count * self.space.size, f"{count:,} candidates", "ask for fewer")
        except Unsuitable as refusal:
            raise Unsuitable(f"{self.optimizer.name} {refusal}") from None
        return self.with_starts(self.problem.sample(self.space, self.rng, count))

    def with_starts(self, x: Floats) -> Floats:
        """Write the starting points over the first rows of x. They are handed out once."""
        for row, start in zip(x, self.starts, strict=False):
            row[:] = start
        self.starts = []
        return x

    def evaluate(self, x: Floats) -> Population:
        """Repair and price candidates. Those beyond the budget come back infinitely bad."""
        return self._bridge.evaluate(self.space.repair(x))

    def order(self, pool: Population) -> Integers:
        """The members' indices from best to worst, by the run's handler. Ties keep their order."""
        if not np.count_nonzero(pool.violations):
            return pool.values.argsort(kind="stable")
        keys = self.handler.key(pool.values, pool.violations, self.progress, self._bridge.opening)
        return np.lexsort(keys[::-1])

    def best(self, pool: Population, count: int) -> Population:
        return pool[self.order(pool)[:count]]

    def call(self, kernel: Kernel, *arguments: Any, slots: int = 0) -> Any:
        """Run `kernel(evaluator, *arguments)`, with move caches for `slots` candidates."""
        return self._bridge.call(kernel, arguments, slots)

    def forget_moves(self, slot: int) -> None:
        """Say that the candidate in a slot was changed other than by a move."""
        self._bridge.forget(slot)

    def charge(self, evaluations: int = 1) -> None:
        """Count work that the optimizer priced itself, such as a local-search pass."""
        self.tally.spent += evaluations

    def report(
        self,
        x: ArrayLike,
        value: float,
        violation: float = 0.0,
        kind: str = "",
        trail: Floats | None = None,
    ) -> None:
        """Offer a solution that the optimizer priced itself, in its own space or that of `kind`.

        A step that made many gains gives them as `trail`, for the history: one row for each, of
        evaluations ago, seconds ago and value. The last row is this solution.
        """
        if math.isnan(value):
            value = violation = math.inf
        if self.tally.improved_by(value, violation):
            point = np.array(x, dtype=np.float64).ravel()
            best = Solution(point, float(value), float(violation), kind or self.space.kind)
            spent, now = self.spent, clock.now()
            *earlier, last = [[0, 0.0, value]] if trail is None else trail.tolist()
            entries = [
                (spent - evaluations, now - seconds, passed, 0.0)
                for evaluations, seconds, passed in earlier
                if passed > value and self.tally.improved_by(passed, 0.0)
            ]
            entries.append((spent - last[0], now - last[1], value, violation))
            self.tally.record(best, np.array(entries), [self.optimizer.name] * len(entries))

    def reserve(self, seconds: float) -> None:
        """Leave time for the result: reach `max_seconds` this much early, or at most halfway."""
        if (allowed := self.budget.seconds) is not None:
            self.tally.deadline = self.tally.started + max(allowed - seconds, allowed / 2)

    def finish(self) -> None:
        """End the run: the optimizer has nothing more to try."""
        self._finished = True

    # Driving a run from outside

    def advance(self, until: int = UNLIMITED, seconds: float = math.inf) -> None:
        """Take whole steps until `until` evaluations are spent in all, or `seconds` have passed."""
        self.tally.until = until
        self.tally.pause_at = clock.now() + seconds
        self.take_steps()

    def take_steps(self) -> None:
        """Advance within the limits that the tally holds."""
        if not self._begun and self.going:
            self._begun = True
            if self.optimizer.iterative and self.space.is_point:
                self.evaluate(self.space.lower[np.newaxis])
                self.finish()
        idle = 0
        while self.going:
            before = self.spent
            self.optimizer.advance(self)
            idle = idle + 1 if self.spent == before else 0
            if idle > _IDLE_STEPS:
                raise RuntimeError(
                    f"{self.optimizer.name} neither evaluates nor calls run.finish()"
                )

    def receive(self, solution: Solution, replacing: int | None = None) -> None:
        """Hand the search a solution: as a start, as a migrant, or in place of one member.

        In mid-run, a solution from another space costs one evaluation.
        """
        x = self.problem.convert(solution, self.space)
        if not self._begun:
            self.starts.append(self.space.repair(x))
            return
        if solution.kind == self.space.kind:
            newcomer = Population.of(solution)
            if self.tally.improved_by(solution.value, solution.violation):
                self.tally.incumbent = solution
        else:
            newcomer = self.evaluate(x[np.newaxis])
        if replacing is None:
            self.optimizer.receive(self, newcomer)
        else:
            self.optimizer.replace(self, replacing, newcomer)

    # Parts, for hybrids

    def share(self, fraction: float = 1.0) -> Budget:
        """A fraction of what is left. With no limit here, a part too has none."""
        evaluations = None
        if self.tally.planned is not None:
            evaluations = math.ceil(fraction * max(self.tally.planned - self.spent, 0))
        seconds = None if self.budget.seconds is None else fraction * max(self.seconds_left, 0)
        return Budget(evaluations, seconds, self.budget.target)

    @functools.cached_property
    def team(self) -> Team:
        """The inner runs that a hybrid drives."""
        return Team(self)

    def spawn(
        self, key: str, optimizer: Optimizer, problem: Problem | None, budget: Budget
    ) -> "Run":
        """Another run, with a seed of its own for each key."""
        seed = self._derive_seed(f"part {key}")
        return Run(optimizer, problem or self.problem, budget, self.handler, seed, self.threads)

    # Saving

    def accounts(self) -> Accounts | None:
        """What another run needs to take over from this one; None until there is a best."""
        return self.tally.accounts(self.sign)

    def scorer(self, problem: Problem) -> "Run":
        """A run with no limits, which takes no steps but keeps the accounts of its `evaluate`."""
        run = Run(self.optimizer, problem, self.budget, self.handler, self.seed, self.threads)
        run.tally.plan(Budget(), None)
        return run

    def inherit(self, earlier: Accounts) -> None:
        """Before the first step, take over from a search whose state is not to be had.

        The run starts from that search's best, with its history and the budget that it left. It
        draws other random numbers, so as not to repeat that search's first steps.
        """
        self.tally.inherit(earlier, self.sign)
        self._entropy = self._derive_seed(f"after {earlier.evaluations}")
        self.starts = []
        self.receive(earlier.best)

    def snapshot(self) -> dict[str, Any]:
        """The run between two steps, as plain data that shares its arrays: encode it at once."""
        made = vars(self)
        return {
            "tally": self.tally.snapshot(),
            "entropy": self._entropy,
            "state": self.state,
            "model": self.model,
            "starts": self.starts,
            "begun": self._begun,
            "finished": self._finished,
            "rng": self.rng.bit_generator.state if "rng" in made else None,
            "bridge": self._bridge.snapshot() if "_bridge" in made else None,
            "team": self.team.snapshot() if "team" in made else None,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Continue from a snapshot. Call it on a new run of the same problem, recipe and seed."""
        self.tally.restore(saved["tally"])
        self._entropy = saved["entropy"]
        self.state, self.model, self.starts = saved["state"], saved["model"], saved["starts"]
        self._begun, self._finished = saved["begun"], saved["finished"]
        if saved["team"]:
            self.team.restore(saved["team"])
        if saved["rng"]:
            self.rng.bit_generator.state = saved["rng"]
        if saved["bridge"]:
            self._bridge.restore(saved["bridge"])

    @functools.cached_property
    def _bridge(self) -> "Bridge":
        from swarmkit.core.compiled.bridge import Bridge

        source, seed = self.optimizer.name, self._derive_seed("stream")
        return Bridge(
            self.problem, self.space, self.handler, self.tally, self.threads, source, seed
        )

    def _derive_seed(self, purpose: str) -> int:
        digest = hashlib.blake2b(f"{self._entropy} {purpose}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "little")
