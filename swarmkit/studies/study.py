"""What `compare` returns."""

from collections.abc import Mapping, Sequence
from typing import Self

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.errors import unknown
from swarmkit.studies.records import MEASURES, Key, Record
from swarmkit.studies.trials import Trials


@attrs.frozen(eq=False, repr=False)
class Study:
    """`runs` has a Record for each problem, optimizer and seed, in that order."""

    problems: list[str]
    optimizers: list[str]
    seeds: list[int]
    runs: list[Record]
    seed: int
    indices: dict[str, bool]

    @classmethod
    def of(
        cls, plan: Mapping[str, Trials], seed: int, seeds: Sequence[int], done: Mapping[Key, Record]
    ) -> Self:
        optimizers = list(next(iter(plan.values())).optimizers)
        runs = [done[name, each, run] for name in plan for each in optimizers for run in seeds]
        indices = {
            name: index.higher_is_better
            for trials in plan.values()
            for name, index in trials.indices.items()
        }
        return cls(list(plan), optimizers, list(seeds), runs, seed, indices)

    @property
    def failures(self) -> list[Record]:
        return [run for run in self.runs if run.error]

    def values(self, measure: str = "value") -> Floats:
        """An index, or value, evaluations, seconds, violation or k: [problem, optimizer, seed]."""
        if measure not in (known := [*MEASURES, *self.indices]):
            raise ValueError(unknown("measure", measure, known))
        shape = len(self.problems), len(self.optimizers), len(self.seeds)
        return np.reshape([run.measure(measure) for run in self.runs], shape)
