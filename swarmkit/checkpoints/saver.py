"""Resuming a run from its checkpoint, and saving it as it goes."""

import contextlib
import math
import os
from time import perf_counter
from typing import Any, Self

import attrs
import numpy as np

from swarmkit.checkpoints import identity
from swarmkit.checkpoints.answers import Answer, AnswerLog
from swarmkit.checkpoints.lock import Lock
from swarmkit.checkpoints.probes import PROBES, Probe, draw_probes, edit
from swarmkit.checkpoints.replay import LoggedProblem, can_be_logged
from swarmkit.checkpoints.stored import Checkpoint, read_checkpoint, write_checkpoint
from swarmkit.core import clock, codec
from swarmkit.core.driven import DrivenRun, Summary
from swarmkit.core.history import History
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import as_path
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Problem
from swarmkit.functions.problem import FunctionProblem
from swarmkit.spaces import Variables

_INTERVAL = 8.0  # seconds between saves
_DURABLE_AFTER = 3.0  # waiting for the disk costs more than a new run's first seconds are worth
_FAST, _SLOW = 1e-3, 4e-3  # seconds an evaluation, at which logging stops and starts again
_ENOUGH_EVALUATIONS, _ENOUGH_SECONDS = 100, 1.0  # either tells the pace
_PLAIN = type(None), bool, int, float, str
_NO_HISTORY = History(np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0), [])


class CheckpointSaver:
    """Holds one run's file within a `with` block. `seed` is the saved one, or None."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = as_path("checkpoint", path)
        if self._path.exists() and not self._path.is_file():
            raise ValueError(f"the checkpoint {path} is not a regular file")
        if not os.access(self._path.parent, os.W_OK | os.X_OK):
            raise ValueError(f"the folder of the checkpoint {path} is missing or read-only")
        self._has_unsaved = self._saved_in_mid_step = False

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self._lock = Lock(self._path)
            stack.callback(self._lock.release)
            self._saved = read_checkpoint(self._path) if self._path.exists() else None
            stack.callback(self._save_answers)  # which an error or Ctrl-C would lose
            self._on_exit = stack.pop_all()
        self.seed = self._saved.seed if self._saved else None
        self._due, self._asked = -math.inf, perf_counter()
        self._durable_from = -math.inf if self._saved else self._asked + _DURABLE_AFTER
        return self

    def __exit__(self, *_: object) -> None:
        self._on_exit.close()

    def begin(self, run: DrivenRun, optimizer: Optimizer) -> DrivenRun:
        """This new run, brought to where the file left off. `optimizer` is the one it was given."""
        saved, self._problem = self._saved, run.problem
        self._call = identity.describe_run(run, optimizer)
        self._digest = identity.describe_search(run)
        if saved:
            self._require_same(saved, run, optimizer)
        self._log, self._logged = AnswerLog(saved.answers if saved else ()), run.problem
        probes = saved.probes if saved else []
        if can_be_logged(run.problem):
            self._logged = LoggedProblem(run.problem, self._log, self._keep)
        elif not probes:
            probes = draw_probes(run.problem, PROBES, run.seed)
        self._probes = {tuple(probe.x): probe for probe in probes}
        if saved:
            self._resume(run, saved)
        self._is_slow, self._last_timing = True, (run.spent, clock.now())
        self._last, self._log.past = self._capture(run), []
        return _on_problem(run, self._logged)

    def between_steps(self, run: DrivenRun) -> DrivenRun:
        """Save if it is time. Returns the run to carry on with, which logs answers if slow."""
        if self._is_due() or self._saved_in_mid_step:
            self.save(run)
        count, seconds = run.spent - self._last_timing[0], clock.now() - self._last_timing[1]
        if count >= _ENOUGH_EVALUATIONS or seconds >= _ENOUGH_SECONDS:
            self._is_slow = seconds > count * (_FAST if self._is_slow else _SLOW)
            self._last_timing = run.spent, clock.now()
        return _on_problem(run, self._logged if self._is_slow or self._log else self._problem)

    def save(self, run: DrivenRun) -> None:
        self._last, self._log.past, self._saved_in_mid_step = self._capture(run), [], False
        self._write()

    def _require_same(self, saved: Checkpoint, run: DrivenRun, optimizer: Optimizer) -> None:
        # Version 1 has only the recipe that ran, which tells nothing where `auto` chose it.
        ran = saved.optimizer if str(optimizer) == str(run.optimizer) else str(optimizer)
        call = {identity.OPTIMIZER: identity.describe(ran)} | saved.call
        is_over = bool(saved.stop_reason)
        change = identity.run_difference(call, run, self._call, saved.evaluations, is_over)
        if change := change or edit(run.problem, _best_probe(saved), saved.probes):
            advice = "; swarmkit.read_checkpoint gives this one's best solution"
            raise identity.refusal(self._path, change, advice)

    def _resume(self, run: DrivenRun, saved: Checkpoint) -> None:
        """Restore the search if this very code and budget made it; else go on from its best."""
        if saved.search_digest == self._digest:
            # The class of a record in a user's state may be gone.
            with contextlib.suppress(KeyError, TypeError, ValueError):
                return run.restore(codec.decode(saved.search.tobytes()))
        if not run.optimizer.iterative:
            return  # it takes no start, so it runs again
        recorder = run.recorder(
            LoggedProblem(run.problem, self._log, self._keep) if self._log else run.problem
        )
        if saved.x is not None:
            spent = saved.evaluations, saved.seconds, saved.failures
            recorder.inherit(Summary(_best(saved, run.sign), saved.history, *spent, saved.stages))
        if self._log:
            recorder.evaluate(np.array([point for point, _ in self._log]))
        if summary := recorder.summary():
            run.inherit(summary)
        limits = "max_evaluations", "max_seconds"
        if saved.stop_reason in ("converged", "plateau", "exhausted") and all(
            saved.call.get(name) == self._call.get(name) for name in limits
        ):
            run.finish()

    def _keep(self, answers: list[Answer]) -> None:
        self._log.past += answers
        self._has_unsaved |= bool(answers)
        for answer in answers[: max(0, _ENOUGH_EVALUATIONS - len(self._probes))]:
            if not np.isnan(answer[1][0]).any():  # a failure may not recur
                self._probes.setdefault(tuple(answer[0]), Probe.of(answer))
        if self._is_due():
            self._save_answers()

    def _save_answers(self) -> None:
        if self._has_unsaved:
            self._saved_in_mid_step = True
            self._write()

    def _is_due(self) -> bool:
        """Whether the next chance to save, if it is as long in coming as this one, is too late."""
        before, self._asked = self._asked, perf_counter()
        return 2 * self._asked - before >= self._due

    def _write(self) -> None:
        """The run as it was last captured, the answers since, and probes spread over the first."""
        first, self._has_unsaved = list(self._probes.values()), False
        picks = np.linspace(0, len(first) - 1, min(PROBES, len(first)), dtype=int)
        answers, probes = [*self._log.past, *self._log], [first[at] for at in picks]
        checkpoint = attrs.evolve(self._last, answers=answers, probes=probes)
        write_checkpoint(self._path, checkpoint, durable=perf_counter() >= self._durable_from)
        self._due = perf_counter() + _INTERVAL

    def _capture(self, run: DrivenRun) -> Checkpoint:
        nothing = Solution(np.empty(0), math.nan, math.nan, run.space.kind)
        summary = run.summary() or Summary(nothing, _NO_HISTORY, 0, 0.0, 0, [])
        best, history, evaluations, seconds, failures, stages = summary
        front = best.as_population() if run.problem.objectives > 1 and best is not nothing else None
        if isinstance(run.problem, FunctionProblem) and front is None and best is not nothing:
            kind = run.problem.space.kind  # the user's own, not such as its logarithms
            best = attrs.evolve(best, x=run.problem.recode(best.x, best.kind, kind), kind=kind)
        stop_reason, search = run.stop_reason, run.snapshot()
        if stop_reason:  # it will take no further step, and its state may be as large as the data
            search |= {"state": None, "team": None}
        return Checkpoint(
            x=None if best is nothing else best.x,
            variables=None if best is nothing else _named(run.problem, best),
            kind=best.kind,
            value=float(best.user_value(run.sign)),
            violation=float(best.violation),
            evaluations=evaluations,
            failures=failures,
            seconds=seconds,
            stop_reason=stop_reason,
            history=history,
            optimizer=str(run.optimizer),
            seed=run.seed,
            front=None if front is None else run.sign * front.values,
            xs=None if front is None else front.x,
            stages=stages,
            call=self._call,
            search=np.frombuffer(codec.encode(search), np.uint8),
            search_digest=self._digest,
        )


def _named(problem: Problem, best: Solution) -> dict[str, Any] | None:
    if not (isinstance(problem, FunctionProblem) and isinstance(problem.space, Variables)):
        return None
    return {
        str(name): value if type(value) in _PLAIN else identity.describe(value)
        for name, value in problem.solution_of(best).items()
    }


def _best(saved: Checkpoint, sign: float) -> Solution:
    assert saved.x is not None
    if saved.front is None or saved.xs is None:
        return Solution(saved.x, sign * saved.value, saved.violation, saved.kind)
    from swarmkit.core.fronts.front import Front

    violations = np.full(len(saved.xs), saved.violation)
    return Front.of(Population(saved.xs, sign * saved.front, violations), saved.kind)


def _best_probe(saved: Checkpoint) -> Probe | None:
    if saved.x is None:
        return None
    if saved.front is None or saved.xs is None:
        return Probe(saved.x.tolist(), [saved.value, saved.violation], saved.kind)
    return Probe(saved.xs[0].tolist(), [*saved.front[0].tolist(), saved.violation], saved.kind)


def _on_problem(run: DrivenRun, problem: Problem) -> DrivenRun:
    """The same search, on an equal problem."""
    if problem is run.problem:
        return run
    moved = DrivenRun(run.optimizer, problem, run.budget, run.handler, run.seed, run.threads)
    moved.restore(run.snapshot())
    return moved
