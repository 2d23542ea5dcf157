"""The Python side of a run's evaluator: it fills the registers and books what kernels did."""

import ctypes
import math
from typing import Any

import numpy as np

from swarmkit.core import clock
from swarmkit.core.arrays import Floats
from swarmkit.core.compiled import registers as memory
from swarmkit.core.compiled.evaluator import evaluate_batch
from swarmkit.core.compiled.pointers import address, address_of, pack
from swarmkit.core.handler import CompiledHandler, ConstraintHandler
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Problem
from swarmkit.core.space import Space
from swarmkit.core.tally import LOG_COLUMNS, Tally

_MOVES_TO_REPAY = 16  # the filling of one slot's cache, and its fresh memory


class Bridge:
    def __init__(
        self,
        problem: Problem,
        space: Space,
        handler: ConstraintHandler,
        tally: Tally,
        threads: int,
        source: str,
        seed: int,
    ) -> None:
        self._problem, self._space, self._handler = problem, space, handler
        self._tally, self._threads, self._source = tally, threads, source
        self._alive: list[Any] = []  # what the registers point to
        self._best_x, self._opening = np.empty(space.size), np.empty(memory.OPENING)
        room = space.size // 4 + 1  # so that many moves share a copy of the whole candidate
        self._log = np.empty((max(memory.LOG_ROWS, room), LOG_COLUMNS))
        self._trail, self._loaded = np.empty(room), np.zeros(0)
        self._registers = memory.Registers(
            rng=seed,
            stride=1,
            clock_offset=ctypes.addressof(clock.stopped_for),
            sign=-1.0 if problem.maximize else 1.0,
            size=space.size,
            best_x=address(self._best_x),
            log=address(self._log),
            log_rows=len(self._log),
            trail_slot=-1,
            trail=address(self._trail),
            trail_room=room,
            opening=address(self._opening),
        )
        self._evaluator = np.frombuffer(memoryview(self._registers), memory.EVALUATOR)[0]
        if isinstance(handler, CompiledHandler):
            self._registers.key = address_of(handler.kernel(), memory.KEY)
            self._alive.append(parameters := handler.parameters)
            self._registers.key_parameters = address(parameters)
            self._registers.key_parameter_count = len(parameters)

    @property
    def opening(self) -> Floats:
        return self._opening[: self._registers.opened]

    def evaluate(self, x: Floats) -> Population:
        if x.ndim != 2:
            raise ValueError(f"candidates must be the rows of a matrix, not of shape {x.shape}")
        batch = Population(x, np.empty(len(x)), np.empty(len(x)))
        self.call(evaluate_batch, (x, batch.values, batch.violations), 0)
        return batch

    def call(self, kernel: Any, arguments: tuple[Any, ...], slots: int) -> Any:
        registers = self._registers
        if slots > len(self._loaded):
            self._link_moves(slots)
        # Held only for the call: kept on self, they would make a cycle that delays freeing caches.
        callbacks = self._collect, self._link_objective, self._price_in_python, self._key_in_python
        registers.collect, registers.link, registers.price_in_python, registers.key_in_python = map(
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
        return {"rng": self._registers.rng, "opening": self.opening}

    def restore(self, saved: dict[str, Any]) -> None:
        self._registers.rng, self._registers.opened = saved["rng"], len(saved["opening"])
        self.opening[:] = saved["opening"]

    def _load_limits(self) -> None:
        registers, tally = self._registers, self._tally
        best, seconds, target = tally.incumbent, tally.budget.seconds, tally.budget.target
        registers.spent = registers.next_look = tally.spent
        registers.limit = ceiling = tally.ceiling
        registers.until = min(tally.until, ceiling)
        registers.per_evaluation = 1 / tally.planned if tally.planned else 0.0
        registers.per_second = 1 / seconds if seconds and not tally.planned else 0.0
        registers.started, registers.time = tally.started, clock.now()
        registers.deadline, registers.pause_at = min(tally.deadline, tally.cut_off), tally.pause_at
        registers.target = math.nan if target is None else target
        registers.best_value = best.value if best else math.nan
        registers.best_violation = best.violation if best else math.nan

    def _link_moves(self, slots: int) -> None:
        registers, self._loaded = self._registers, np.zeros(slots)
        registers.loaded, registers.price = address(self._loaded), 0
        planned = self._tally.planned
        repaid = planned is None or planned >= _MOVES_TO_REPAY * slots
        if repaid and (moves := self._problem.moves(self._space, slots)):
            registers.moves = self._pin(moves.context)
            registers.load = address_of(moves.load, memory.LOAD)
            registers.price = address_of(moves.price, memory.PRICE)
            registers.apply = address_of(moves.apply, memory.APPLY)

    def _pin(self, context: tuple[Any, ...]) -> int:
        words = pack(context)
        self._alive += (context, words)
        return address(words)

    # Called from kernels, which expect a number back

    def _collect(self) -> int:
        registers = self._registers
        self._tally.spent = registers.spent
        if count := registers.logged:
            x = self._space.repair(self._best_x)
            best = Solution(x, registers.best_value, registers.best_violation, self._space.kind)
            self._tally.record(best, self._log[:count], [self._source] * count)
            registers.logged = 0
        return 0

    def _link_objective(self) -> int:
        if compiled := self._problem.compiled(self._space):
            self._registers.context = self._pin(compiled.context)
            self._registers.evaluate = address_of(compiled.evaluate, memory.EVALUATE)
        return 0

    def _price_in_python(self) -> int:
        registers = self._registers
        rows = registers.batch_rows
        batch = (ctypes.c_char * (8 * rows * registers.size)).from_address(registers.batch)
        x = self._space.repair(np.frombuffer(batch).reshape(rows, -1))
        self._priced = np.empty((2, rows))
        outcomes = self._problem.evaluate(x, self._space, self._threads)
        for name, column, outcome in zip(
            ("objective", "constraints"), self._priced, outcomes, strict=True
        ):
            if outcome is None or np.size(outcome) != rows:
                raise ValueError(
                    f"the {name} must give one number for each of the {rows} rows of a batch, "
                    f"not {'None' if outcome is None else f'shape {np.shape(outcome)}'}"
                )
            column[:] = np.ravel(outcome)
        registers.priced = address(self._priced)
        return 0

    def _key_in_python(self) -> int:
        registers = self._registers
        pair = np.array([[registers.first], [registers.second]])
        (registers.first,), (registers.second,) = self._handler.key(
            pair[0], pair[1], registers.third, self.opening
        )
        return 0
