"""A search in progress, as its owner sees it: `solve`, a Session or a hybrid."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from swarmkit.core import clock
from swarmkit.core.archive import Archive
from swarmkit.core.budget import Budget
from swarmkit.core.counters import UNLIMITED, Counters, Limit
from swarmkit.core.history import History
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run
from swarmkit.core.team import Team

_MOST_IDLE_STEPS = 10_000


class Summary(NamedTuple):
    """What a run has found and spent. `history` has the user's sign."""

    best: Solution
    history: History
    evaluations: int
    seconds: float
    failures: int
    stages: list[Any]


class DrivenRun(Run[Any]):
    """A Run that can be advanced, handed solutions, saved and restored."""

    _begun = _shares_known = False
    _idle_steps = 0  # in a row

    @functools.cached_property
    def team(self) -> Team:
        return Team(self)

    @property
    def counters(self) -> Counters:
        return self._counters

    @property
    def archive(self) -> Archive:
        return self._archive

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, or None if it is not."""
        return self._counters.stop_reason or self._finished or None

    def advance(self, until: int = UNLIMITED, seconds: float = math.inf) -> None:
        """Take whole steps until `until` evaluations are spent in all, or `seconds` have passed."""
        self.take_steps(Limit(until, clock.now() + seconds))

    def take_steps(self, pause: Limit) -> None:
        self._counters.pause = pause
        if not self._begun and self.going:
            self._begun = True
            if self.optimizer.iterative and self.space.is_point:
                self.evaluate(self.space.lower[np.newaxis])
                self.finish()
        while self.going:
            before = self.spent, self._counters.repeats
            self.optimizer.advance(self)
            if (self.spent, self._counters.repeats) != before:
                self._idle_steps = 0
            elif self.going:  # one that lasts until a pause may have work that is not yet counted
                self._idle_steps += 1
            if self._idle_steps > _MOST_IDLE_STEPS:
                raise RuntimeError(
                    f"{self.optimizer.name} neither evaluates nor calls run.finish()"
                )

    def receive(self, solution: Solution, replacing: int | None = None) -> None:
        """Hand the search a solution: as a start, as a migrant, or in place of one member.

        A Front is handed over whole. In mid-run, one in another encoding costs an evaluation.
        """
        newcomers, is_foreign = solution.as_population(), solution.kind != self.space.kind
        x = newcomers.x
        if is_foreign:
            x = np.array([self.problem.recode(row, solution.kind, self.space.kind) for row in x])
        if not self._begun:
            self.starts.extend(self.space.repair(x))
            self._archive.receive_start(solution)
            return
        if is_foreign:
            newcomers = self.evaluate(x)
        else:
            self._archive.receive(solution)
        if replacing is not None:
            self.optimizer.replace(self, replacing, newcomers)
            return
        for member in range(len(newcomers)):
            self.optimizer.receive(self, newcomers[member])

    def spawn(
        self, key: str, optimizer: Optimizer, problem: Problem | None, budget: Budget
    ) -> "DrivenRun":
        """Another run, with a seed of its own for each key."""
        seed, problem = self._derive_seed(f"part {key}"), problem or self.problem
        part = DrivenRun(optimizer, problem, budget, self.handler, seed, self.threads)
        if problem is self.problem and part.counters.known and self._counters.known:
            part.counters.known, part._shares_known = self._counters.known, True
        return part

    def history(self, final_value: float) -> History:
        """The improvements so far, ending on the value that is reported, in the user's sign."""
        end = self.spent, clock.now()
        return self._archive.history(self.sign, final_value, self._counters.started, end)

    # Saving

    def summary(self) -> Summary | None:
        """What another run needs to take over from this one; None until there is a best."""
        if (best := self.incumbent) is None:
            return None
        history, counters = self.history(best.user_value(self.sign)), self._counters
        stages = self._archive.stages(counters.started)
        return Summary(best, history, int(self.spent), counters.seconds, counters.failures, stages)

    def recorder(self, problem: Problem) -> "DrivenRun":
        """A run with no limits, which takes no steps but counts and keeps what it `evaluate`s.

        Its candidates are those of the problem's own space, whichever the optimizer searches.
        """
        run = DrivenRun(self.optimizer, problem, self.budget, self.handler, self.seed, self.threads)
        run.counters.plan(Budget(), None)
        if not problem.open_ended:
            run.space = problem.space
        run.counters.known = None
        return run

    def inherit(self, earlier: Summary) -> None:
        """Before the first step, take over from a search whose state is not to be had.

        The run starts from that search's best, with its history and the budget that it left. It
        draws other random numbers, so as not to repeat that search's first steps.
        """
        best, history, evaluations, seconds, self._counters.failures, stages = earlier
        self._counters.continue_from(evaluations, seconds)
        self._archive.inherit(best, history, stages, self.sign, self._counters.started)
        self._entropy = self._derive_seed(f"after {evaluations}")
        self.starts = []
        self.receive(best)

    def snapshot(self) -> dict[str, Any]:
        """The run between two steps, as plain data that shares its arrays: encode it at once."""
        made, known = vars(self), None if self._shares_known else self._counters.known
        return {
            "counters": self._counters.snapshot(),
            "archive": self._archive.snapshot(self._counters.started),
            "known": known and known.snapshot(),
            "entropy": self._entropy,
            "state": self.state,
            "model": self.model,
            "starts": self.starts,
            "begun": self._begun,
            "finished": self._finished,
            "rng": self.rng.bit_generator.state if "rng" in made else None,
            "evaluator": self._evaluator.snapshot() if "_evaluator" in made else None,
            "team": self.team.snapshot() if "team" in made else None,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Continue from a snapshot. Call it on a new run of the same problem, recipe and seed."""
        self._counters.restore(saved["counters"])
        self._archive.restore(saved["archive"], self._counters.started)
        if saved["known"] and self._counters.known:
            self._counters.known.restore(*saved["known"])
        self._entropy = saved["entropy"]
        self.state, self.model, self.starts = saved["state"], saved["model"], saved["starts"]
        self._begun, self._finished = saved["begun"], saved["finished"]
        if saved["team"]:
            self.team.restore(saved["team"])
        if saved["rng"]:
            self.rng.bit_generator.state = saved["rng"]
        if saved["evaluator"]:
            self._evaluator.restore(saved["evaluator"])
