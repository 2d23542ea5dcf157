"""What `compare` returns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.core.errors import unknown
from swarmkit.core.wording import counted
from swarmkit.studies import tables
from swarmkit.studies.ranking import Costs, run_costs
from swarmkit.studies.records import MEASURES, Record
from swarmkit.studies.trials import Trials

if TYPE_CHECKING:
    from swarmkit.studies.statistics import Verdict


@attrs.frozen(eq=False, repr=False)
class Study:
    """`runs` has a Record for each problem, optimizer and seed, in that order.

    A measure is an index's name, or "value", "seconds", "evaluations", "violation" or "k".
    """

    problems: list[str]
    optimizers: list[str]
    seeds: list[int]
    runs: list[Record]
    seed: int
    maximized: list[bool]  # for each problem
    indices: dict[str, bool]  # whether higher is better

    @classmethod
    def of(
        cls, plan: Mapping[str, Trials], seed: int, seeds: list[int], runs: list[Record]
    ) -> Self:
        every = list(plan.values())
        maximized = [trials.case.problem.maximize for trials in every]
        indices = {
            name: index.higher_is_better
            for trials in every
            for name, index in trials.indices.items()
        }
        return cls(list(plan), list(every[0].optimizers), seeds, runs, seed, maximized, indices)

    @property
    def failures(self) -> list[Record]:
        return [run for run in self.runs if run.error]

    def only(self, problem: str) -> Self:
        """The study of one of the problems."""
        if problem not in self.problems:
            raise ValueError(unknown("problem", problem, self.problems))
        at, count = self.problems.index(problem), len(self.optimizers) * len(self.seeds)
        runs, maximized = self.runs[at * count : (at + 1) * count], [self.maximized[at]]
        return attrs.evolve(self, problems=[problem], runs=runs, maximized=maximized)

    def values(self, measure: str = "value") -> Floats:
        """A measure of each run, as [problem, optimizer, seed]; NaN where there is none."""
        if measure not in (known := [*MEASURES, *self.indices]):
            raise ValueError(unknown("measure", measure, known))
        shape = len(self.problems), len(self.optimizers), len(self.seeds)
        return np.reshape([run.measure(measure) for run in self.runs], shape)

    def usable(self, measure: str = "value") -> Floats:
        """Like `values`, but a run that ended infeasible has no value and no indices."""
        values = self.values(measure)
        if measure == "value" or measure in self.indices:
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
        by_seed = Costs._make(field[0].T for field in costs)
        return statistics.verdict("runs", self.optimizers, by_seed)

    def to_markdown(self, measure: str = "value") -> str:
        """Mean ± sd (rank) for each problem and optimizer, with the best in bold."""
        return tables.markdown(tables.summary(self, measure))

    def to_latex(self, measure: str = "value") -> str:
        """The same table, for the package booktabs."""
        return tables.latex(tables.summary(self, measure))

    def _costs(self, measure: str) -> Costs:
        higher: Array = np.array(
            self.maximized if measure == "value" else [self.indices.get(measure, False)]
        )
        signs = np.where(higher, -1.0, 1.0)[:, np.newaxis, np.newaxis]
        return run_costs(signs * self.usable(measure), self.runs, measure)

    def _repr_markdown_(self) -> str:
        return "\n".join(map(self.to_markdown, ("value", "seconds")))

    def __repr__(self) -> str:
        return (
            f"<Study of {counted(len(self.optimizers), 'optimizer')} × "
            f"{counted(len(self.problems), 'problem')} × {counted(len(self.seeds), 'seed')}; "
            f"{counted(len(self.failures), 'run')} failed>"
        )
