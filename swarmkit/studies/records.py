"""What is kept of each run."""

import math
from typing import Any, Self

import attrs
import numpy as np

from swarmkit.checkpoints.probes import Probe
from swarmkit.core.arrays import Floats
from swarmkit.core.history import History
from swarmkit.core.parameters import typed
from swarmkit.studies.targets import Goal

Key = tuple[str, str, int]  # problem, optimizer, seed

_CURVE_POINTS = 200


@attrs.frozen
class Curve:
    """A run's feasible improvements, thinned to a few hundred."""

    evaluations: list[float] = typed(list, float, factory=list)
    seconds: list[float] = typed(list, float, factory=list)
    values: list[float] = typed(list, float, factory=list)

    def __attrs_post_init__(self) -> None:
        if not len(self.evaluations) == len(self.seconds) == len(self.values):
            raise ValueError("a curve's columns differ in length")

    @classmethod
    def of(cls, history: History, goal: Goal | None = None) -> Self:
        """With a goal, the first value to reach each of its targets is among those kept."""
        rows = np.flatnonzero((history.violations == 0) & np.isfinite(history.values))
        if len(rows) > _CURVE_POINTS:
            # The last gain in each step of a logarithmic axis, which is how curves are drawn.
            spent = history.evaluations[rows].clip(1)
            steps = np.geomspace(spent[0], spent[-1], _CURVE_POINTS)
            kept = np.union1d(spent.searchsorted(steps[1:], "right") - 1, [0, len(rows) - 1])
            hits = goal.first_hits(history.values[rows]) if goal else kept
            rows = rows[np.union1d(kept, hits[hits < len(rows)])]
        columns = history.evaluations, history.seconds, history.values
        return cls(*(column[rows].astype(float).tolist() for column in columns))

    def at(self, axis: str, grid: Floats) -> Floats:
        """The best value after so many "evaluations" or "seconds"; NaN before the first."""
        reached = np.searchsorted(getattr(self, axis), grid, "right")
        return np.array([math.nan, *self.values])[reached]


@attrs.frozen
class Record:
    """One run. One that failed has an `error`, and NaN for its numbers.

    `k` is the number of clusters found. `x` is the solution, except in clustering. `probes`
    are points by which a study's folder notices an edited objective.

    With several objectives, `fronts` has one for each point of the curve, and the last is the
    result. `value` is its hypervolume, which a Study takes again on a scale that all runs share.
    """

    problem: str = typed(str)
    optimizer: str = typed(str)
    seed: int = typed(int)
    value: float = typed(float, default=math.nan)
    evaluations: int | None = typed(int | None, default=None)
    seconds: float = typed(float, default=math.nan)
    violation: float = typed(float, default=math.nan)
    k: int | None = typed(int | None, default=None)
    stop_reason: str = typed(str, default="")
    indices: dict[str, float] = typed(dict, float, factory=dict)
    error: str = typed(str, default="")
    x: list[float] = typed(list, float, factory=list, repr=False)
    probes: list[Probe] = typed(list, tuple, factory=list, repr=False)
    fronts: list[list[list[float]]] = typed(list, list, factory=list, repr=False)
    curve: Curve = attrs.field(factory=Curve, repr=False)

    @property
    def key(self) -> Key:
        return self.problem, self.optimizer, self.seed

    @property
    def feasible(self) -> bool:
        return self.violation == 0

    def to_dict(self) -> dict[str, Any]:
        curve = attrs.asdict(self.curve, recurse=False)
        return attrs.asdict(self, recurse=False) | {"curve": curve}

    @classmethod
    def from_dict(cls, fields: Any) -> Self:
        fields = dict(fields)
        probes = [Probe(*each) for each in fields.pop("probes", ())]
        if readings := fields.pop("readings", None):  # 0.1.0's one probe, at the solution
            probes.append(Probe(fields["x"], readings))
        return cls(**fields | {"probes": probes, "curve": Curve(**fields.get("curve", ()))})

    def measure(self, name: str) -> float:
        """A numeric field or an index, by name; NaN where there is none."""
        found: Any = getattr(self, name) if name in MEASURES else self.indices.get(name)
        return math.nan if found is None else float(found)


MEASURES = ("value", "evaluations", "seconds", "violation", "k")
