"""The Python side of a run's evaluator: it fills in the fields, and collects what kernels did."""

import ctypes
import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from swarmkit.core import clock
from swarmkit.core._numba.pointers import address, address_of, pack
from swarmkit.core.archive import Archive, IncumbentArchive
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled import record
from swarmkit.core.compiled.evaluator import count_batch, evaluate_batch
from swarmkit.core.compiled.known_points import hash_point, look_up
from swarmkit.core.counters import Counters
from swarmkit.core.evaluated import EvaluatedPoints
from swarmkit.core.handler import CompiledHandler, ConstraintHandler
from swarmkit.core.history import LOG_COLUMNS
from swarmkit.core.objective import Kernel, Moves
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Encoding
from swarmkit.core.space import Space

_LEAST_MOVES_PER_SLOT = 16  # fewer do not repay the building of a slot's cache


Kept = TypeVar("Kept", bound=Archive)


class EvaluatorHost(ABC, Generic[Kept]):
    """`source` names the optimizer in the history, and `seed` starts the kernels' random stream."""

    _signature: ClassVar[Any]  # of the objective's kernel

    def __init__(
        self,
        encoding: Encoding,
        space: Space,
        sign: float,
        handler: ConstraintHandler,
        counters: Counters,
        archive: Kept,
        *,
        threads: int,
        source: str,
        seed: int,
    ) -> None:
        self._objective, self._space, self._handler = encoding.objective, space, handler
        self._counters, self._archive = counters, archive
        self._threads, self._source = threads, source
        self._best_x, self._loaded = np.empty(space.size), np.zeros(0, np.int64)
        self._first_violations = np.empty(record.FIRST_VIOLATIONS)
        room = space.size // 4 + 1  # so that many moves share one copy of the whole candidate
        self._changed = np.empty(room, np.int64)
        self._log = np.empty((max(record.LOG_ROWS, room), LOG_COLUMNS))
        self._fields = fields = record.EvaluatorFields(
            rng=seed,
            stride=1,
            clock_offset=ctypes.addressof(clock.stopped_for),
            sign=sign,
            size=space.size,
            best_x=address(self._best_x),
            log=address(self._log),
            log_rows=len(self._log),
            best_slot=-1,
            changed=address(self._changed),
            changed_room=room,
            first_violations=address(self._first_violations),
        )
        self._evaluator = np.frombuffer(memoryview(fields), record.EVALUATOR)[0]
        if space.continuous and space.has_integers:
            self._integers, self._rounded = np.flatnonzero(space.integral), np.empty(space.size)
            fields.integers, fields.integer_count = address(self._integers), len(self._integers)
            fields.rounded = address(self._rounded)
        if known := counters.known:
            fields.known_keys, fields.known_outcomes = address(known.keys), address(known.outcomes)
            fields.known_slots, fields.points = len(known.keys), known.points
            fields.hash_point = address_of(encoding.hash_kernel() or hash_point, record.HASH)
        if isinstance(handler, CompiledHandler):
            self._key_parameters = handler.parameters
            fields.key = address_of(handler.kernel(), record.KEY)
            fields.key_parameters = address(self._key_parameters)
            fields.key_parameter_count = len(self._key_parameters)

    @property
    def first_violations(self) -> Floats:
        return self._first_violations[: self._fields.first_violation_count]

    @abstractmethod
    def evaluate(self, x: Floats) -> Population: ...

    @abstractmethod
    def record(self, x: Floats, values: Floats, violations: Floats) -> Population: ...

    def call(self, kernel: Kernel, arguments: tuple[Any, ...], slots: int) -> Any:
        fields = self._fields
        if slots > len(self._loaded):
            self._link_moves(slots)
        # Held only for the call: kept on self, they would make a cycle that delays freeing caches.
        callbacks = self._collect, self._link, self._evaluate_in_python, self._key_in_python
        fields.collect, fields.link, fields.evaluate_in_python, fields.key_in_python = map(
            id, callbacks
        )
        self._load_limits()
        try:
            return kernel(self._evaluator, *arguments)
        finally:
            self._collect()

    def forget(self, slot: int) -> None:
        self._loaded[slot : slot + 1] = False

    def snapshot(self) -> dict[str, Any]:
        return {"rng": self._fields.rng, "first_violations": self.first_violations}

    def restore(self, saved: dict[str, Any]) -> None:
        self._fields.rng = saved["rng"]
        self._fields.first_violation_count = len(saved["first_violations"])
        self.first_violations[:] = saved["first_violations"]

    def _load_limits(self) -> None:
        fields, counters = self._fields, self._counters
        seconds, target = counters.budget.seconds, counters.budget.target
        fields.spent = fields.next_reading = counters.spent
        fields.failures, fields.repeats = counters.failures, counters.repeats
        fields.known_count = counters.known.count if counters.known else 0
        fields.limit = limit = counters.spent + counters.remaining
        fields.until = min(counters.pause.evaluations, limit)
        fields.per_evaluation = 1 / counters.planned if counters.planned else 0.0
        fields.per_second = 1 / seconds if seconds and not counters.planned else 0.0
        fields.started, fields.time = counters.started, clock.now()
        fields.deadline, fields.pause_at = counters.deadline, counters.pause.time
        fields.target = math.nan if target is None else target
        self._load_best()

    @abstractmethod
    def _load_best(self) -> None:
        """Fill in the fields through which kernels feed the archive."""

    @abstractmethod
    def _collect_best(self) -> None:
        """Pass to the archive what kernels have logged."""

    def _batch(self) -> Floats:
        """A copy of the candidates that a kernel wants evaluated."""
        fields = self._fields
        batch = (ctypes.c_char * (8 * fields.batch_rows * fields.size)).from_address(fields.batch)
        return self._space.repair(np.frombuffer(batch).reshape(fields.batch_rows, -1))

    def _outcomes_once(self, x: Floats, known: EvaluatedPoints) -> Floats:
        """Only the first of each unknown point is evaluated."""
        keys, slots = np.empty((2, len(x)), np.int64)
        look_up(self._evaluator, x, keys, slots)
        table = known.outcomes[slots].T.copy()
        if len(new := np.flatnonzero(known.keys[slots] == 0)):
            _, first, copy_of = np.unique(keys[new], return_index=True, return_inverse=True)
            rows = new[np.sort(first)]
            table[:, rows] = self._outcomes_of(x[rows])
            table[:, new] = table[:, new[first[copy_of]]]
        return table

    @abstractmethod
    def _outcomes_of(self, x: Floats) -> Floats:
        """A row for each objective, above one of violations."""

    def _link_moves(self, slots: int) -> None:
        fields, planned = self._fields, self._counters.planned
        self._loaded = np.zeros(slots, np.int64)
        fields.loaded, fields.load, fields.most_changes = address(self._loaded), 0, 0
        fields.evaluate_change = fields.apply_change = 0
        fields.evaluate_joint = fields.apply_joint = 0
        if planned is not None and planned < _LEAST_MOVES_PER_SLOT * slots:
            return
        # A cache would be of the search's unrounded candidates, which are not the ones evaluated.
        if fields.integer_count or not (moves := self._objective.moves(slots)):
            return
        fields.moves = self._moves_context = pack(moves.context)
        fields.load = address_of(moves.load, record.LOAD)
        if isinstance(moves, Moves):
            fields.evaluate_change = address_of(moves.price, record.EVALUATE_CHANGE)
            fields.apply_change = address_of(moves.apply, record.APPLY_CHANGE)
            fields.most_changes = moves.most_changes
        else:
            fields.evaluate_joint = address_of(moves.evaluate, record.EVALUATE_JOINT)
            fields.apply_joint = address_of(moves.apply, record.APPLY_JOINT)

    # Called from kernels, which expect a number back

    def _collect(self) -> int:
        fields, counters = self._fields, self._counters
        counters.spent, counters.failures = fields.spent, fields.failures
        if counters.known:
            counters.known.count, counters.repeats = fields.known_count, fields.repeats
        self._collect_best()
        return 0

    def _link(self) -> int:
        if compiled := self._objective.compiled():
            self._fields.context = self._context = pack(compiled.context)
            self._fields.evaluate = address_of(compiled.evaluate, self._signature)
        return 0

    @abstractmethod
    def _evaluate_in_python(self) -> int:
        """Evaluate `_batch`, and point `batch_outcomes` at the outcomes."""

    def _key_in_python(self) -> int:
        fields = self._fields
        values, violations = np.array([[fields.key_value], [fields.key_violation]])
        (fields.rank,), (fields.tie_break,) = self._handler.key(
            values, violations, fields.key_progress, self.first_violations
        )
        return 0


class IncumbentEvaluatorHost(EvaluatorHost[IncumbentArchive]):
    """For one objective. Kernels keep the best candidate, and log only the improvements."""

    _signature = record.EVALUATE

    def evaluate(self, x: Floats) -> Population:
        batch = Population(x, np.empty(len(x)), np.empty(len(x)))
        self.call(evaluate_batch, (x, batch.values, batch.violations), 0)
        return batch

    def record(self, x: Floats, values: Floats, violations: Floats) -> Population:
        batch = Population(x, np.array(values, np.float64), np.array(violations, np.float64))
        self.call(count_batch, (x, batch.values, batch.violations), 0)
        return batch

    def _load_best(self) -> None:
        fields, best = self._fields, self._archive.incumbent
        fields.best_value = best.value if best else math.nan
        fields.best_violation = best.violation if best else math.nan

    def _collect_best(self) -> None:
        fields = self._fields
        if count := fields.logged:
            x = self._space.repair(self._best_x)
            best = Solution(x, fields.best_value, fields.best_violation, self._space.kind)
            self._archive.record(best, self._log[:count], [self._source] * count)
            fields.logged = 0

    def _evaluate_in_python(self) -> int:
        fields, x = self._fields, self._batch()
        known = self._counters.known
        self._outcomes = self._outcomes_once(x, known) if known else self._outcomes_of(x)
        fields.batch_outcomes = address(self._outcomes)
        return 0

    def _outcomes_of(self, x: Floats) -> Floats:
        rows, table = len(x), np.empty((2, len(x)))
        outcomes = self._objective.evaluate_with_violations(x, self._threads)
        for name, column, outcome in zip(
            ("objective", "constraints"), table, outcomes, strict=True
        ):
            if outcome is None or np.size(outcome) != rows:
                raise ValueError(
                    f"the {name} must give one number for each of the {rows} rows of a batch, "
                    f"not {'None' if outcome is None else f'shape {np.shape(outcome)}'}"
                )
            column[:] = np.ravel(outcome)
        return table
