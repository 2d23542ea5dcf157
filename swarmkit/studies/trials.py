"""One run of a study, wherever it takes place."""

import contextlib
import copy
import math
import zlib
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.api import solve
from swarmkit.checkpoints.identity import describe_all
from swarmkit.checkpoints.probes import draw_probes
from swarmkit.clustering.objective import Index
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Integers
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.problem import Problem
from swarmkit.functions.problem import FunctionProblem
from swarmkit.studies.cases import Case
from swarmkit.studies.records import Curve, Record
from swarmkit.studies.targets import Goal

_warm: set[tuple[str, str]] = set()  # each recipe that has run here, and on what kind of problem


@attrs.frozen(eq=False)
class Trials:
    """All that a worker needs for the runs on one problem. `options` go to `solve`."""

    name: str
    case: Case
    optimizers: dict[str, Optimizer]
    indices: dict[str, Index]
    options: dict[str, Any]
    is_stored: bool = False  # in a folder, for which each run evaluates one probe

    def identity(self) -> dict[str, str]:
        """All that the runs depend on, apart from their optimizers and seeds."""
        truth, codes = self.case.truth, None
        if truth is not None:  # as codes, since an array of objects holds only addresses
            codes = np.where(truth.mask, -1, np.unique_inverse(truth.data.astype(str))[1])
        return describe_all({**self.case.problem.identity(), "the truth": codes, **self.options})

    def run(self, which: tuple[str, int]) -> Record:
        """Run one optimizer with one seed. An error is recorded, not raised."""
        optimizer, seed = which
        try:
            return self._run(optimizer, seed)
        except (Exception, SystemExit) as error:
            return self.failure(which, error)

    def failure(self, which: tuple[str, int], error: BaseException) -> Record:
        return Record(self.name, *which, error=f"{type(error).__name__}: {error}"[:1000])

    def _run(self, optimizer: str, seed: int) -> Record:
        # A copy has no caches, so no run gains by another's preparations or shares its scratch.
        problem, method = copy.copy(self.case.problem), self.optimizers[optimizer]
        _warm_up(method, problem)
        result = solve(problem, method, seed=seed, threads=1, **self.options)
        if isinstance(result, ClusterResult):
            solution: dict[str, Any] = {"k": result.k, "indices": self._scores(result)}
        elif problem.objectives > 1:
            solution = {"fronts": _feasible_fronts(result)}
        else:
            solution = {"x": problem.space.encode(result.x).tolist()}
        if self.is_stored:
            solution["probes"] = draw_probes(problem, 1, seed + zlib.crc32(optimizer.encode()))
        return Record(
            self.name,
            optimizer,
            seed,
            value=float(result.value),
            evaluations=int(result.evaluations),
            seconds=float(result.seconds),
            violation=float(result.violation),
            stop_reason=result.stop_reason,
            curve=Curve.of(result.history, Goal.of(problem)),
            **solution,
        )

    def _scores(self, result: ClusterResult) -> dict[str, float]:
        problem, truth = self.case.problem, self.case.truth
        assert isinstance(problem, ClusteringProblem)
        scores = dict.fromkeys(self.indices, math.nan)
        for name, index in self.indices.items():
            with contextlib.suppress(ValueError):  # undefined, as for a single cluster
                if index.needs_truth and truth is not None:
                    known = ~np.ma.getmaskarray(truth)
                    scores[name] = index(truth.data[known], result.labels[known])
                else:
                    scores[name] = _internal_score(index, problem, result.labels)
        return scores


def _internal_score(index: Index, problem: ClusteringProblem, labels: Integers) -> float:
    from swarmkit.metrics.sampling import PAIRWISE_ROWS, sample_of

    rows, count = problem.rows, len(labels)
    some = sample_of(count, PAIRWISE_ROWS if index.pairwise else count)
    if problem.metric:
        matrix = rows.matrix(problem.metric, np.arange(count)[some], compact=False)
        return index.of_matrix(matrix.T, labels[some])
    return index(rows.completed(labels, problem.weights)[some], labels[some])


def _feasible_fronts(result: Any) -> list[Any]:
    pairs = zip([*result.earlier_fronts, result.front], result.history.violations, strict=True)
    return [front.tolist() for front, violation in pairs if violation == 0]


def load_kernels() -> None:
    """Start Numba, which takes most of a new worker's first second."""
    ClusteringProblem([0, 1])


def _warm_up(optimizer: Optimizer, problem: Problem) -> None:
    """Run once on a toy, so that whichever optimizer comes first is not timed on imports."""
    kind, toy = _toy_like(problem)
    if (str(optimizer), kind) not in _warm:
        _warm.add((str(optimizer), kind))
        with contextlib.suppress(Exception):  # the real run will say what is wrong
            solve(toy(), optimizer, seed=0, threads=1, max_evaluations=200, max_seconds=1)


def _toy_like(problem: Problem) -> tuple[str, Callable[[], Problem]]:
    """The kind of a problem, and a function that makes a tiny one of that kind."""
    box = [(-1, 1)] * 2
    if isinstance(problem, ClusteringProblem):
        dtype = problem.data.dtype if problem.rows.have_coordinates else np.float64
        k, medoids = problem.k and 2, problem.has_medoids
        rows = np.random.default_rng(0).random((40, 2)).astype(dtype)
        return f"rows {dtype} {k} {medoids}", lambda: ClusteringProblem(rows, k, medoids=medoids)
    if problem.objectives > 1:
        options: dict[str, Any] = {"objectives": 2, "front_size": 5}
        return "front", lambda: FunctionProblem(lambda x: (x[0], x @ x), box, **options)
    return "function", lambda: FunctionProblem(lambda x: x @ x, box)
