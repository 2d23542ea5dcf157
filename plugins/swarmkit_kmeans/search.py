"""The course of `swap` and `hartigan`: rounds of a search on a stage, then passes over all rows.

With no limit there is one round. Under a limit, rounds follow one another on ever larger samples.
An `effort` of 0 allows no swaps, which leaves Hartigan's search.
"""

import math
from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import stream
from swarmkit.kernels.effort import new_effort, trail_of
from swarmkit_kmeans.polish import Polish, report, reserving
from swarmkit_kmeans.stages import (
    Plan,
    Stage,
    first_plan,
    fits,
    given_start,
    plan_for,
    sample_size,
    seeded,
    stage_of,
)

# Work is counted in vector operations, about two million to the millisecond.
_FIRST_STEP, _LONGEST_STEP = 3e6, 2e8
_SAMPLE_WORK, _LONG_WORK = 5e7, 2e9
_MOST_PASSES = 1000
_HEATS = 0.015, 0.06  # of one cluster's share of the value, in alternate rounds


@attrs.define(eq=False)
class Search:
    """One round's search on a stage."""

    plan: Plan
    effort: Array
    current: Floats  # in the table's coordinates
    best: Floats
    most_work: float
    # A search on a sample leaves half of the evaluations and seconds for all the rows.
    last_pass: int = 2**62
    seconds_kept: float = -math.inf


@attrs.define(eq=False)
class Course:
    """The state of a run."""

    effort: float
    rng: Array
    rounds: int = 0
    search: Search | None = None  # the latest
    polish: Polish | None = None


def advance(run: swarmkit.Run, effort: float) -> None:
    """Take one step."""
    problem: Any = run.problem
    if run.state is None:
        run.state = Course(effort, np.array([stream((run.seed + run.spent) % 2**64)]))
    course: Course = run.state
    search = course.search
    if course.polish:
        going = course.polish.step(run, _tolerance(problem, course))
        if not going or course.polish.passes >= _MOST_PASSES:
            _next_round(run, course)
    elif search is None:
        _begin(run, course)
    elif not _over(run, search):
        _search(run, course, search)
    elif search.plan.sampled or not problem.is_sse:
        course.polish = Polish.start(run, search.best, hartigan=True)
    else:
        _next_round(run, course)


def _begin(run: swarmkit.Run, course: Course) -> None:
    centers, large = given_start(run), sample_size(run.problem, 0)
    if centers is not None and large:
        # A search on a sample could lose what a good start has.
        course.polish = Polish.start(run, centers, hartigan=True)
        return
    with reserving(run, 1 if large else 0.4):
        plan = first_plan(run)
        if centers is None:
            plan, centers = seeded(run, plan, course.rng[0])
        _open(run, course, plan, centers)


def _next_round(run: swarmkit.Run, course: Course) -> None:
    problem: Any = run.problem
    best, wanted = run.incumbent, course.effort and (run.budget.limited or not course.rounds)
    if not wanted or best is None or best.value == 0 or problem.k == 1:
        run.finish()
        return
    centers = best.x.reshape(problem.k, -1)
    if course.search is None:
        plan = plan_for(run, 0, centers)
    elif (plan := course.search.plan).sampled:
        has_time = run.seconds_left > 0.75 * (run.budget.seconds or 0)
        plan = plan_for(run, plan.level + (has_time and fits(problem, plan.level + 1)), centers)
    _open(run, course, plan, centers)


def _open(run: swarmkit.Run, course: Course, plan: Plan, centers: Floats) -> None:
    stage, k = stage_of(run, plan), len(centers)
    notable, patience, most_work = _stopping_rule(stage, k)
    patience *= course.effort * (k > 1)
    most_work = math.inf if run.budget.limited and not plan.sampled else course.effort * most_work
    accounts = new_effort(notable, patience, _HEATS[course.rounds % 2] / k, greed=plan.sampled)
    search = Search(plan, accounts, stage.inward(centers), centers, most_work)
    if plan.sampled:
        search.last_pass = run.spent + run.remaining // 2
        if run.seconds_left < math.inf:
            search.seconds_kept = run.seconds_left / 2
    course.search, course.polish, course.rounds = search, None, course.rounds + 1


def _stopping_rule(stage: Stage, k: int) -> tuple[float, float, float]:
    """The relative gain that is progress, the most trials without any, and the most work."""
    if stage.plan.sampled:  # finer gains than these only fit the sample's noise
        size = stage.plan.growth
        return (
            0.02 / k / size,
            (100 + k // 4) * size,
            max(_SAMPLE_WORK, 100 * stage.pass_work) * size,
        )
    count, features = stage.rows.shape
    half_of_ten_starts = 4e6 + 2e5 * k + 8 * count * k * (features + 16)  # of plain k-means
    return 1e-3 / k, max(15 * k, 300), min(half_of_ten_starts, _LONG_WORK + 20 * stage.pass_work)


def _tolerance(problem: Any, course: Course) -> float:
    """The gain below which passes over all rows end. A dearer pass has to gain more."""
    if not course.effort:
        return 1e-6
    dearness = min(max(problem.k * problem.data.shape[1] / 2000, 1), 25)
    return 2e-6 * dearness / course.effort / (course.search.plan.growth if course.search else 1)


def _over(run: swarmkit.Run, search: Search) -> bool:
    if run.spent >= search.last_pass or run.seconds_left < search.seconds_kept:
        return True
    accounts = search.effort[0]
    return accounts["work"] > 0 and (
        accounts["stalled"] >= accounts["patience"]
        or accounts["work"] >= search.most_work
        or accounts["best"] == 0
    )


def _search(run: swarmkit.Run, course: Course, search: Search) -> None:
    stage, accounts = stage_of(run, search.plan), search.effort[0]
    work = float(accounts["work"])
    # Each step begins and ends with a pass, so it must be many passes long.
    step = min(
        max(_FIRST_STEP, 3 * work, 100 * stage.pass_work), _LONGEST_STEP + 8 * stage.pass_work
    )
    accounts["quota"] = min(work + step, search.most_work)
    accounts["most_passes"] = min(search.last_pass - run.spent, run.remaining)
    accounts["seconds"] = run.seconds_left - max(search.seconds_kept, 0)
    if run.budget.target is not None and not search.plan.sampled:
        accounts["goal"] = stage.inward_value(run.budget.target) * (1 - 1e-6)
    found = stage.engine.advance(search.current, accounts, course.rng[0])
    run.charge(int(accounts["passes"]))
    if found is None:
        return
    centers, value = stage.price(found)
    if not search.plan.sampled:
        report(run, centers, value, trail=trail_of(accounts, value))
    if 0 < value < stage.frame.resolution:
        _open(run, course, attrs.evolve(search.plan, precise=True), search.best)
    else:
        search.best = centers
