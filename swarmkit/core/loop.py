"""The one run loop: slices, callbacks, Ctrl-C and the result."""

import contextlib
import math
from collections.abc import Callable
from typing import Any, Protocol

from swarmkit.core.counters import UNLIMITED
from swarmkit.core.driven import DrivenRun
from swarmkit.core.errors import Interrupted
from swarmkit.core.parameters import plain
from swarmkit.core.result import Progress, Result

Callback = Callable[[Progress], object]

_SLICE_SECONDS = 0.1  # compiled code sees Ctrl-C only between slices


class Saver(Protocol):
    def between_steps(self, run: DrivenRun) -> DrivenRun:
        """Save if it is time. Returns the run to carry on with."""

    def save(self, run: DrivenRun) -> None: ...


def check_callback(callback: object) -> None:
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be a function, not {callback!r}")


def complete(
    run: DrivenRun,
    callback: Callback | None = None,
    saver: Saver | None = None,
    every: int | None = None,
) -> Result:
    """Advance a run to its end. A callback that returns True ends it early.

    It is due after `every` evaluations, or else after every tenth more of them.
    """
    due = 0
    try:
        while not (reason := run.stop_reason):
            if run.spent >= due:
                due = run.spent + (every or run.spent // 10 + 1)
            run.advance(due if callback or saver else UNLIMITED, _SLICE_SECONDS)
            if saver:
                run = saver.between_steps(run)
            if every and run.spent < due and not run.stop_reason:
                continue
            if callback and run.incumbent and plain(callback(_progress(run))) is True:
                reason = run.stop_reason or "callback"
                break
        if saver:
            saver.save(run)
    except KeyboardInterrupt as interruption:
        run.team.merge_all()
        best = conclude(run, "interrupted") if run.incumbent else None
        raise Interrupted(best) from interruption
    except Exception as error:
        _attach_best(error, run)
        raise
    return conclude(run, reason)


def _attach_best(error: Exception, run: DrivenRun) -> None:
    """Put the best so far on an error as its `result`, unless it has another use for that name."""
    with contextlib.suppress(Exception):  # the error itself matters more
        best = conclude(run, "error")
        if isinstance(getattr(error, "result", best), Result):
            error.result = best  # type: ignore[attr-defined]
            error.add_note(
                f"The best of {best.evaluations} evaluations is in this error's `result`: "
                f"{best.value:.10g} at {best.x!r:.400}"
            )


def conclude(run: DrivenRun, stop_reason: str) -> Result:
    """The result of a run as it stands."""
    run.team.merge_all()
    if (best := run.incumbent) is None:
        raise RuntimeError(f"{run.optimizer.name} ended without evaluating or reporting anything")
    kind, fields = run.archive.conclude(run.problem, run.model, run.threads)
    if best.value == best.violation == math.inf:
        fields["value"], stop_reason = math.nan, "no_usable_value"
    result = kind(
        **_population(run) | fields,
        evaluations=run.spent,
        failures=run.counters.failures,
        history=run.history(fields["value"]),
        seconds=run.counters.seconds,
        stop_reason=stop_reason,
        optimizer=str(run.optimizer),
        seed=run.seed,
    )
    if run.problem.start and not run.optimizer.keeps_order:
        return run.problem.align_to_start(result, run.threads)
    return result


def _population(run: DrivenRun) -> dict[str, Any]:
    """The optimizer's members and their values, best first, as the user sees them."""
    if run.state is None or not (members := run.optimizer.members(run)):
        return {}
    if members.values.ndim == 1:
        members = run.best(members, len(members))
    decoded = run.problem.encodings()[run.space.kind].decode_rows(run.space.repair(members.x))
    return {"population": decoded, "population_values": run.sign * members.values}


def _progress(run: DrivenRun) -> Progress:
    best, seconds = run.incumbent, run.counters.seconds
    assert best is not None
    shares = [run.progress] if run.counters.planned else []
    if run.budget.seconds:
        shares.append(min(1.0, seconds / run.budget.seconds))
    return Progress(
        x=run.problem.solution_of(best),
        value=best.user_value(run.sign),
        front=run.sign * best.as_population().values if run.problem.objectives > 1 else None,
        **_population(run),
        violation=best.violation,
        evaluations=run.spent,
        seconds=seconds,
        fraction=max(shares, default=None),
    )
