"""The Python side of the evaluator, for several objectives."""

from typing import TYPE_CHECKING

import numpy as np

from swarmkit.core import clock
from swarmkit.core._numba.pointers import address
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled.host import EvaluatorHost
from swarmkit.core.fronts.evaluator import (
    EVALUATE_OBJECTIVES,
    count_objectives,
    evaluate_objectives,
)
from swarmkit.core.population import Population

if TYPE_CHECKING:
    from swarmkit.core.fronts.archive import ParetoArchive  # noqa: F401

_SECONDS_A_CALL = 0.01  # of an objective that takes one point at a time


class FrontEvaluatorHost(EvaluatorHost["ParetoArchive"]):
    """Kernels write each evaluated point to the archive's log."""

    _signature = EVALUATE_OBJECTIVES
    _rows_a_call = 1

    def evaluate(self, x: Floats) -> Population:
        batch = Population(x, np.empty((len(x), self._archive.objectives)), np.empty(len(x)))
        self.call(evaluate_objectives, (x, batch.values, batch.violations), 0)
        return batch

    def record(self, x: Floats, values: Floats, violations: Floats) -> Population:
        batch = Population(x, self._checked(values, len(x)), np.array(violations, np.float64))
        self.call(count_objectives, (x, batch.values, batch.violations), 0)
        return batch

    def _load_best(self) -> None:
        fields, archive = self._fields, self._archive
        fields.log = address(archive.log)
        fields.logged, fields.log_rows = archive.logged, archive.room

    def _collect_best(self) -> None:
        fields, archive = self._fields, self._archive
        archive.note(fields.logged, self._source)
        if archive.logged == archive.room:
            archive.flush(fields.spent, clock.now())
            self._load_best()

    def _evaluate_in_python(self) -> int:
        fields, started = self._fields, clock.now()
        if not self._objective.prefers_batches:
            fields.batch_rows = min(fields.batch_rows, self._rows_a_call)
        x, known = self._batch(), self._counters.known
        table = self._outcomes_once(x, known) if known else self._outcomes_of(x.copy())
        self._outcomes = np.ascontiguousarray(np.concatenate((table.T, x), axis=1))
        fields.batch_outcomes = address(self._outcomes)
        pace = len(x) * _SECONDS_A_CALL / max(clock.now() - started, 1e-9)
        self._rows_a_call = max(1, int(min(pace, 2 * self._rows_a_call, 1e6)))
        return 0

    def _outcomes_of(self, x: Floats) -> Floats:
        values, violations = self._objective.evaluate_with_violations(x, self._threads)
        if np.size(violations) != len(x):
            raise ValueError(
                f"the constraints must give one number for each of the {len(x)} rows of a batch, "
                f"not shape {np.shape(violations)}"
            )
        return np.concatenate((self._checked(values, len(x)).T, np.reshape(violations, (1, -1))))

    def _checked(self, values: Floats, rows: int) -> Floats:
        if np.shape(values) != (shape := (rows, self._archive.objectives)):
            raise ValueError(
                f"with objectives={shape[1]}, the objective must give shape {shape} for a batch "
                f"of {rows}, not {np.shape(values)}"
            )
        return np.array(values, np.float64, order="C")
