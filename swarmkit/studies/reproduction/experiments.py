"""What is run. Every experiment is a study, on raw features."""

import functools
from collections.abc import Callable

import attrs
import numpy as np

from swarmkit.api import cluster
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Floats
from swarmkit.studies.cases import Case
from swarmkit.studies.reproduction.sources import GHOSH, ZHANG, published
from swarmkit.studies.runner import compare
from swarmkit.studies.study import Study

GIVEN_K = {"average-linkage": "average_linkage", "k-means": "kmeans(start=random)"}
WITHOUT_K = {"atta-c": "atta_c(dissimilarity=cosine)"}
METHODS = ("apc", *GIVEN_K, *WITHOUT_K)
SWEEPS = {"eta": np.arange(1, 20) / 10, "threshold": np.arange(60, 91, 2) / 100}
SEARCHES = {
    "ABC": "abc",
    "GA": "ga(form=labels)",
    "SA": "sa(form=labels)",
    "TS": "ts(form=labels)",
    "ACO": "aco(form=labels)",
    "K-NM-PSO": "knm_pso",
    **{f"{name.upper()} on centres": f"{name}(form=box)" for name in ("ga", "sa", "ts", "aco")},
    "auto": "auto",
}


@attrs.frozen(eq=False)
class Ghosh:
    """Tables 2 and 3. APC is deterministic: as in the paper, its runs are a range of δ."""

    apc: Study
    baselines: list[Study]
    default_delta: dict[str, ClusterResult]  # APC with a δ of its own choosing
    narrowed: list[str]  # the sets on which the paper's δ leaves fewer than k groups

    def values(self, measure: str) -> Floats:
        """As [data set, method, run]."""
        by_delta = self.apc.values(measure).transpose(0, 2, 1)
        return np.hstack([by_delta, *(study.values(measure) for study in self.baselines)])


@attrs.frozen(eq=False)
class Experiments:
    cases: dict[str, Case]
    runs: int
    seed: int
    workers: int | None

    @property
    def _compare(self) -> Callable[..., Study]:
        return functools.partial(compare, seed=self.seed, workers=self.workers, equal_budgets=False)

    def _among(self, names: tuple[str, ...]) -> dict[str, Case]:
        return {name: self.cases[name] for name in names if name in self.cases}

    def ghosh(self) -> Ghosh | None:
        if not (cases := self._among(GHOSH)):
            return None
        without_k = {
            name: attrs.evolve(case, problem=ClusteringProblem(_problem(case).data))
            for name, case in cases.items()
        }
        baselines = [
            self._compare(cases, GIVEN_K, runs=self.runs),
            self._compare(without_k, WITHOUT_K, runs=self.runs),
        ]
        default_delta = {name: _apc(case, seed=self.seed) for name, case in cases.items()}
        labels = [str(run) for run in range(self.runs)]
        ranged, narrowed = {}, []
        for name, case in cases.items():
            deltas = published_deltas(name, self.runs)
            if not _leaves_k_groups(case, deltas.max()):
                deltas *= default_delta[name].model.delta / deltas.mean()
                narrowed.append(name)
            recipes = [f"apc(delta={delta:.6g})" for delta in deltas]
            ranged[name] = attrs.evolve(case, recipes=dict(zip(labels, recipes, strict=True)))
        apc = self._compare(ranged, dict.fromkeys(labels, "apc"), runs=1)
        return Ghosh(apc, baselines, default_delta, narrowed)

    def sweep(self, parameter: str) -> Study | None:
        """Figure 2 or 3: APC on wine, at the paper's δ. It is repeated only for the timing."""
        if "wine" not in self.cases:
            return None
        delta = published("wine", "apc", "delta")[0]
        recipes = [f"apc(delta={delta}, {parameter}={value})" for value in SWEEPS[parameter]]
        return self._compare(self._among(("wine",)), recipes, runs=min(self.runs, 5))

    def zhang(self) -> Study | None:
        cases = self._among(ZHANG)
        return self._compare(cases, SEARCHES, runs=self.runs, indices=()) if cases else None


def _problem(case: Case) -> ClusteringProblem:
    return ClusteringProblem.require(case.problem)


def _apc(case: Case, recipe: str = "apc", seed: int = 0) -> ClusterResult:
    return cluster(_problem(case).data, _problem(case).k, recipe, seed=seed)


def _leaves_k_groups(case: Case, delta: float) -> bool:
    try:
        _apc(case, f"apc(delta={delta})")
    except ValueError:
        return False
    return True


def published_deltas(dataset: str, count: int) -> Floats:
    """Evenly spaced values with Table 3's mean and standard deviation."""
    mean, deviation = published(dataset, "apc", "delta")
    steps = np.arange(count) - (count - 1) / 2
    return mean + deviation * steps / (steps.std(ddof=1) if count > 1 else 1)
