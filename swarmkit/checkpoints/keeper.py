"""Resuming a run from its checkpoint, and saving it as it goes."""

import math
import os
from time import perf_counter
from typing import TYPE_CHECKING, Self

import attrs
import numpy as np

from swarmkit.checkpoints.identity import describe_all, difference, release
from swarmkit.checkpoints.recheck import edit_at, edit_since
from swarmkit.checkpoints.stored import Checkpoint, empty_history, read_checkpoint, write_checkpoint
from swarmkit.core import codec
from swarmkit.core.parameters import as_path
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run

if TYPE_CHECKING:
    from swarmkit.checkpoints.replay import Replay

_INTERVAL = 8.0  # seconds between saves
_DURABLE_AFTER = 3.0  # waiting for the disk costs more than a new run's first seconds are worth


class Keeper:
    """Looks after one run and its file. `seed` is the saved one, or None if there is no file.

    As a context manager, it saves the answers that an error or Ctrl-C would lose.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = as_path("checkpoint", path)
        if self._path.exists() and not self._path.is_file():
            raise ValueError(f"the checkpoint {path} is not a regular file")
        if not os.access(self._path.parent, os.W_OK | os.X_OK):
            raise ValueError(f"the folder of the checkpoint {path} is missing or read-only")
        self._found = read_checkpoint(self._path) if self._path.exists() else None
        self.seed = self._found.seed if self._found else None
        self._due, self._asked = -math.inf, perf_counter()
        self._durable_from = -math.inf if self._found else self._asked + _DURABLE_AFTER
        self._replay: Replay | None = None
        self._saved_in_mid_step = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._save_answers()

    def begin(self, run: Run) -> Run:
        """The run to carry on with: this new one, brought to where the file left off."""
        from swarmkit.checkpoints.replay import Replay

        self._call, self._problem = _describe(run), run.problem
        self._replay = Replay.of(run.problem, self._save_answers_if_due)
        if saved := self._found:
            is_older = saved.call["swarmkit's version"] != release()
            varying = ["swarmkit's version", "the optimizer", "the optimizer in full"] * is_older
            call = saved.call | {name: self._call[name] for name in varying}
            if change := difference(call, self._call) or self._edit(saved):
                raise self._refusal(f"it belongs to another run: {change}")
            try:
                if not is_older:
                    run.restore(codec.decode(saved.search.tobytes()))
                elif saved.x is not None and run.optimizer.iterative:
                    best = Solution(saved.x, run.sign * saved.value, saved.violation, saved.kind)
                    run.inherit(best, saved.history, saved.evaluations, saved.history.seconds[-1])
                    if saved.stop_reason == "converged":
                        run.finish()
            except (KeyError, TypeError, ValueError) as error:
                raise self._refusal(f"its search cannot be resumed: {error}") from error
        if not self._replay:
            return run
        if saved:
            self._replay.recall(saved)
        self._last = saved or self._capture(run)
        return _moved(run, self._replay.watched)

    def between_steps(self, run: Run) -> Run:
        """Save if it is time. Returns the run to carry on with."""
        if self._is_due() or self._saved_in_mid_step:
            self.save(run)
        return _moved(run, self._replay.problem_for(run)) if self._replay else run

    def save(self, run: Run) -> None:
        self._last, self._saved_in_mid_step = self._capture(run), False
        if self._replay:
            self._replay.forget_past()
        self._write()

    def _save_answers_if_due(self) -> None:
        if self._is_due():
            self._save_answers()

    def _save_answers(self) -> None:
        if self._replay and self._replay.has_unsaved:
            self._saved_in_mid_step = True
            self._write()

    def _is_due(self) -> bool:
        """Whether the next chance to save, if it is as long in coming as this one, is too late."""
        before, self._asked = self._asked, perf_counter()
        return 2 * self._asked - before >= self._due

    def _write(self) -> None:
        """The run as it was last captured, and the answers that have come since."""
        checkpoint = self._last
        if replay := self._replay:
            answers = replay.answers()
            checkpoint = attrs.evolve(checkpoint, answers=answers, first_answer=replay.first)
        write_checkpoint(self._path, checkpoint, durable=perf_counter() >= self._durable_from)
        self._due = perf_counter() + _INTERVAL

    def _capture(self, run: Run) -> Checkpoint:
        best, sign = run.incumbent, run.sign
        stop_reason, search = run.stop_reason, run.snapshot()
        if stop_reason:  # it will take no further step, and its state may be as large as the data
            search |= {"state": None, "team": None}
        return Checkpoint(
            x=best.x if best else None,
            kind=best.kind if best else run.space.kind,
            value=sign * float(best.value) if best else math.nan,
            violation=float(best.violation) if best else math.nan,
            evaluations=int(run.spent),
            stop_reason=stop_reason,
            history=run.tally.history(sign, sign * best.value) if best else empty_history(),
            seed=run.seed,
            call=self._call,
            search=np.frombuffer(codec.encode(search), np.uint8),
        )

    def _edit(self, saved: Checkpoint) -> str:
        edit = ""
        if saved.x is not None:
            best = Solution(saved.x, saved.value, saved.violation, saved.kind)
            edit = edit_since(self._problem, best)
        # A constraint that was loosened leaves the best as feasible as it was.
        if saved.first_answer and (saved.x is None or self._problem.constrained):
            point, outcomes = saved.first_answer
            edit = edit or edit_at(self._problem, point, np.hstack(outcomes).tolist())
        return edit

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(
            f"{self._path} was left untouched, since {reason}. Name another file to start afresh; "
            "swarmkit.read_checkpoint gives this one's best solution."
        )


def _describe(run: Run) -> dict[str, str]:
    target = run.budget.target
    return describe_all(
        {
            "swarmkit's version": release(),
            **run.problem.identity(),
            "the optimizer": run.optimizer,
            "the optimizer in full": repr(run.optimizer),
            "the handler": run.handler,
            "the handler in full": repr(run.handler),
            "the seed": run.seed,
            "max_evaluations": run.budget.evaluations,
            "max_seconds": run.budget.seconds,
            "the target": target and run.sign * target,
        }
    )


def _moved(run: Run, problem: Problem) -> Run:
    """The same search, on an equal problem."""
    if problem is run.problem:
        return run
    moved = Run(run.optimizer, problem, run.budget, run.handler, run.seed, run.threads)
    moved.restore(run.snapshot())
    return moved
