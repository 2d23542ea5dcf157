"""The course of `swap` and `hartigan`: rounds of a search on a stage, then passes over all rows.

With no limit there is one round. Under a limit, rounds follow one another on ever larger samples.
"""

import math
from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import stream
from swarmkit.kernels.effort import new_effort
from swarmkit_kmeans.polish import Polish, report
from swarmkit_kmeans.stages import (
    Plan,
    Stage,
    build,
    first_plan,
    given_start,
    seeded,
)

# Work is counted in vector operations, about two million to the millisecond.
_FIRST_STEP, _LONGEST_STEP = 2e6, 6e7
_HEAT = 0.005


@attrs.define(eq=False)
class Round:
    """The state of a run."""

    plan: Plan
    effort: Array
    rng: Array
    current: Floats  # in the table's coordinates
    best: Floats  # of this round
    most_work: float
    last_pass: int  # the count of evaluations at which a search on a sample must end
    number: int = 0
    polish: Polish | None = None


def advance(run: swarmkit.Run, effort: float) -> None:
    """One step. An effort of 0 allows no swaps."""
    if run.state is None:
        run.state = _first_round(run, effort)
    state: Round = run.state
    if state.polish is None:
        _search(run, state, effort)
    elif not state.polish.step(run, _tolerance(state, effort)):
        _next_round(run, state, effort)


def _tolerance(state: Round, effort: float) -> float:
    return 1e-5 / effort / 4 ** min(state.number, 4) if effort else 1e-6


def _first_round(run: swarmkit.Run, effort: float) -> Round:
    rng, centers = stream(run.seed % 2**64), given_start(run)
    plan = first_plan(run, centers)
    if centers is None:
        plan, stage, centers = seeded(run, plan, rng)
    else:
        stage = build(run, plan)
    return _open_round(run, plan, stage, centers, np.array([rng]), effort)


def _open_round(
    run: swarmkit.Run, plan: Plan, stage: Stage, centers: Floats, rng: Array, effort: float
) -> Round:
    problem: Any = run.problem
    k, sampled = problem.k, plan.guide is not None
    run.cache["stage"] = plan, stage, _engine(problem, stage)
    whole_pass = len(problem.data) / 32 * k * (problem.data.shape[1] + 4)
    if sampled:
        notable, patience = 0.02 / k / 4**plan.level, effort * (50 + 2 * k)
        most_work = effort * 4**plan.level * 5e7
    elif run.budget.limited and effort:
        notable, patience, most_work = 1e-3 / k, math.inf, math.inf
    else:
        notable, patience = 1e-3 / k, effort * max(10 * k, 200)
        most_work = effort * max(1e7, 600 * whole_pass)
    return Round(
        plan,
        new_effort(notable, patience if k > 1 else 0, _HEAT / k),
        rng,
        stage.inward(centers),
        centers,
        most_work,
        run.spent + (run.remaining // 2 if sampled else run.remaining),
    )


def _engine(problem: Any, stage: Stage) -> Any:
    if problem.is_sse:
        from swarmkit.kernels.swaps import SwapSearch

        return SwapSearch(stage.frame.table, problem.k)
    from swarmkit.kernels.relocation import RelocationSearch

    criterion = problem.criterion
    return RelocationSearch(stage.frame.table, problem.k, criterion.r, criterion.p)


def _search(run: swarmkit.Run, state: Round, effort: float) -> None:
    problem: Any = run.problem
    if run.cache.get("stage", [None])[0] is not state.plan:
        stage = build(run, state.plan)
        run.cache["stage"] = state.plan, stage, _engine(problem, stage)
    _, stage, engine = run.cache["stage"]
    accounts, sampled = state.effort[0], state.plan.guide is not None
    work = float(accounts["work"])
    settling = stage.frame.table.blocks.size / 32 * problem.k
    step = max(min(max(_FIRST_STEP, 3 * work), _LONGEST_STEP), 50 * settling)
    accounts["quota"] = min(work + step, state.most_work)
    accounts["most_passes"] = (
        min(state.last_pass - run.spent, run.remaining) if sampled else run.remaining
    )
    accounts["seconds"] = run.seconds_left
    labels = engine.advance(state.current, accounts, state.rng[0])
    run.charge(int(accounts["passes"]))
    if labels is not None:
        state.best, sse = stage.means(labels, problem.k)
        if not sampled:
            report(run, state.best, sse)
    if (
        (not sampled
        and accounts["best"] == 0)
        or accounts["stalled"] >= accounts["patience"]
        or accounts["work"] >= state.most_work
    ):
        if sampled:
            state.polish = Polish.start(run, state.best, hartigan=True)
        else:
            run.finish()


def _next_round(run: swarmkit.Run, state: Round, effort: float) -> None:
    run.finish()
