"""What `compare` returns."""

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import unknown
from swarmkit.core.wording import counted
from swarmkit.studies import fronts, tables
from swarmkit.studies.ranking import Costs, run_costs
from swarmkit.studies.records import MEASURES, Record
from swarmkit.studies.targets import TARGETS, Goal, expected_running_time
from swarmkit.studies.trials import Trials

if TYPE_CHECKING:
    from swarmkit.studies.statistics import Comparison, Verdict


@attrs.frozen(eq=False, repr=False)
class Study:
    """`runs` has a Record for each problem, optimizer and seed, in that order.

    A measure is an index's name, or "value", "seconds", "evaluations", "violation", "k" or
    "error": how much worse the value is than the problem's `optimum`, where that is known.
    With several objectives, "value" is the hypervolume, and "igd_plus" is an index.
    """

    problems: list[str]
    optimizers: list[str]
    seeds: list[int]
    runs: list[Record]
    seed: int
    maximized: list[bool]  # for each problem
    indices: dict[str, bool]  # whether higher is better
    goals: list[Goal | None] = attrs.Factory(lambda self: [None] * len(self.problems), True)

    @classmethod
    def of(
        cls, plan: Mapping[str, Trials], seed: int, seeds: list[int], runs: list[Record]
    ) -> Self:
        every = list(plan.values())
        problems = {name: trials.case.problem for name, trials in plan.items()}
        maximized = [each.maximize or each.objectives > 1 for each in problems.values()]
        runs = [
            run
            for name, own in itertools.groupby(runs, lambda run: run.problem)
            for run in fronts.scored(list(own), problems[name])
        ]
        indices = {
            name: index.higher_is_better
            for trials in every
            for name, index in trials.indices.items()
        }
        if any(each.objectives > 1 for each in problems.values()):
            indices[fronts.IGD_PLUS] = False
        goals, optimizers = list(map(Goal.of, problems.values())), list(every[0].optimizers)
        return cls(list(plan), optimizers, seeds, runs, seed, maximized, indices, goals)

    @property
    def failures(self) -> list[Record]:
        return [run for run in self.runs if run.error]

    def only(self, problem: str) -> Self:
        """The study of one of the problems."""
        if problem not in self.problems:
            raise ValueError(unknown("problem", problem, self.problems))
        at, count = self.problems.index(problem), len(self.optimizers) * len(self.seeds)
        runs, maximized = self.runs[at * count : (at + 1) * count], [self.maximized[at]]
        return attrs.evolve(
            self, problems=[problem], runs=runs, maximized=maximized, goals=[self.goals[at]]
        )

    def values(self, measure: str = "value") -> Floats:
        """A measure of each run, as [problem, optimizer, seed]; NaN where there is none."""
        if measure not in (known := [*MEASURES, "error", *self.indices]):
            raise ValueError(unknown("measure", measure, known))
        if measure == "error":
            pairs = zip(self.goals, self.values(), strict=True)
            return np.array([goal.errors(runs) if goal else runs * np.nan for goal, runs in pairs])
        shape = len(self.problems), len(self.optimizers), len(self.seeds)
        return np.reshape([run.measure(measure) for run in self.runs], shape)

    def usable(self, measure: str = "value") -> Floats:
        """Like `values`, but a run that ended infeasible has no value and no indices."""
        values = self.values(measure)
        if measure in ("value", "error", *self.indices):
            values[self.values("violation") != 0] = np.nan
        return values

    def ranks(self, measure: str = "value") -> Floats:
        """Ranks from 1 as [problem, optimizer]: by the count of usable runs, then by their mean.

        A problem's row is NaN if no run on it has the measure.
        """
        means = self._costs(measure).mean()
        return np.where(np.isnan(means.values).all(axis=1, keepdims=True), np.nan, means.ranks())

    def test(self, measure: str = "value", problem: str | None = None) -> "Verdict":
        """Whether the optimizers differ on one problem, or across all if there are several."""
        from swarmkit.studies import statistics

        if problem is not None:
            return self.only(problem).test(measure)
        costs = self._costs(measure)
        if len(self.problems) > 1:
            measured = ~np.isnan(costs.values).all(axis=(1, 2))
            return statistics.verdict("problems", self.optimizers, costs.mean().select(measured))
        return statistics.verdict("runs", self.optimizers, costs.by_seed(0))

    def against(self, control: str, measure: str = "value") -> list[list["Comparison | None"]]:
        """Each optimizer's test against one of them, as [problem][optimizer]; None for that one."""
        from swarmkit.studies import statistics

        if control not in self.optimizers:
            raise ValueError(unknown("optimizer of the study", control, self.optimizers))
        costs, at = self._costs(measure), self.optimizers.index(control)
        return [statistics.against(at, costs.by_seed(row)) for row in range(len(self.problems))]

    def running_times(self) -> Floats:
        """The evaluations to reach 51 ever smaller errors, as [problem, optimizer, seed, target].

        The last target is the problem's `tolerance`, and the first 1e10 times that. A target that
        was not reached has infinity, and a problem without an `optimum` has NaN.
        """
        goals = dict(zip(self.problems, self.goals, strict=True))
        times = np.full((len(self.runs), TARGETS), np.nan)
        for row, run in zip(times, self.runs, strict=True):
            if goal := goals[run.problem]:
                row[:] = goal.running_times(run)
        return times.reshape(len(self.problems), len(self.optimizers), len(self.seeds), TARGETS)

    def success_rates(self) -> Floats:
        """The share of runs that came within the tolerance, as [problem, optimizer]."""
        times = self.running_times()[..., -1]
        return np.where(np.isnan(times), np.nan, np.isfinite(times)).mean(axis=-1)

    def expected_running_times(self) -> Floats:
        """The evaluations spent for each success, as [problem, optimizer]; infinite with none."""
        times = self.running_times()[..., -1]
        expected = expected_running_time(times, self.values("evaluations"))
        return np.where(np.isnan(times[..., 0]), np.nan, expected)

    def ecdf(self, evaluations: ArrayLike) -> Floats:
        """The share of all runs' targets reached within each budget, as [optimizer, budget]."""
        if not any(self.goals):
            raise ValueError("no problem of the study has a known optimum")
        known = self.running_times()[[goal is not None for goal in self.goals]]
        times = np.sort(known.swapaxes(0, 1).reshape(len(self.optimizers), -1))
        return np.array([np.searchsorted(row, evaluations, "right") / len(row) for row in times])

    def to_markdown(self, measure: str = "value", control: str | None = None) -> str:
        """Mean ± sd (rank) for each problem and optimizer, with the best in bold.

        With a `control`, each other cell has +, = or − against it and p, in place of the rank.
        """
        return tables.markdown(self._table(measure, control))

    def to_latex(self, measure: str = "value", control: str | None = None) -> str:
        """The same table, for the package booktabs."""
        return tables.latex(self._table(measure, control))

    def _table(self, measure: str, control: str | None) -> tables.Table:
        return tables.against(self, control, measure) if control else tables.summary(self, measure)

    def _costs(self, measure: str) -> Costs:
        if measure == "error":  # as the values, whose rounding it carries
            values = self._costs("value")
            known = ~np.isnan(self.values("error"))
            return values._replace(values=np.where(known, values.values, np.nan))
        higher: Array = np.array(
            self.maximized if measure == "value" else [self.indices.get(measure, False)]
        )
        signs = np.where(higher, -1.0, 1.0)[:, np.newaxis, np.newaxis]
        widest = np.array([goal.tolerance if goal else np.inf for goal in self.goals])
        return run_costs(signs * self.usable(measure), self.runs, measure, widest)

    def _repr_markdown_(self) -> str:
        return "\n".join(map(self.to_markdown, ("value", "seconds")))

    def __repr__(self) -> str:
        return (
            f"<Study of {counted(len(self.optimizers), 'optimizer')} × "
            f"{counted(len(self.problems), 'problem')} × {counted(len(self.seeds), 'seed')}; "
            f"{counted(len(self.failures), 'run')} failed>"
        )
