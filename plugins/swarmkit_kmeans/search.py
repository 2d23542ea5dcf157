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
from swarmkit.kernels.effort import new_effort
from swarmkit_kmeans.polish import Polish, report, reserving
from swarmkit_kmeans.stages import (
    Plan,
    first_plan,
    fits,
    given_start,
    plan_for,
    sample_size,
    seeded,
    stage_of,
)

# Work is counted in vector operations, about two million to the millisecond.
_FIRST_STEP, _LONGEST_STEP = 3e6, 6e7
_LEAST_WORK, _MOST_PASSES, _SAMPLE_WORK = 8e6, 600, 5e7
_HEATS = [0.005]


@attrs.define(eq=False)
class Search:
    """One round's search on a stage."""

    effort: Array
    current: Floats  # in the table's coordinates
    best: Floats
    most_work: float
    # A search on a sample leaves half of the evaluations and seconds for all the rows.
    last_pass: int
    seconds_kept: float


@attrs.define(eq=False)
class Course:
    """The state of a run."""

    effort: float
    rng: Array
    plan: Plan | None = None
    rounds: int = 0
    doing: Search | Polish | None = None


def advance(run: swarmkit.Run, effort: float) -> None:
    """Take one step."""
    problem: Any = run.problem
    if run.state is None:
        run.state = Course(effort, np.array([stream(run.seed % 2**64)]))
    course: Course = run.state
    match course.doing:
        case None:
            _begin(run, course)
        case Search() as search if not _over(run, search):
            _search(run, course, search)
        case Search() as search if course.plan.guide is not None or not problem.is_sse:
            course.doing = Polish.start(run, search.best, hartigan=True)
        case Polish() as polish if polish.step(run, _tolerance(course)):
            pass
        case _:
            _next_round(run, course)


def _tolerance(course: Course) -> float:
    if not course.effort:
        return 1e-6
    return 1e-5 / course.effort / 4 ** (course.plan.level if course.plan else 0)


def _begin(run: swarmkit.Run, course: Course) -> None:
    centers = given_start(run)
    if centers is None:
        _open(run, course, *seeded(run, first_plan(run), course.rng[0]))
    elif sample_size(run.problem, 0) is None:
        _open(run, course, first_plan(run), centers)
    else:  # a search on a sample could lose what a good start has
        course.doing = Polish.start(run, centers, hartigan=True)


def _next_round(run: swarmkit.Run, course: Course) -> None:
    problem: Any = run.problem
    best, plan = run.incumbent, course.plan
    assert best is not None
    wanted = course.effort and (run.budget.limited or plan is None)
    if not wanted or best.value == 0 or problem.k == 1:
        run.finish()
        return
    centers = best.x.reshape(problem.k, -1)
    if plan is None:
        plan = plan_for(run, 0, centers)
    elif plan.guide is not None:
        has_time = run.seconds_left > 0.75 * (run.budget.seconds or 0)
        plan = plan_for(run, plan.level + (has_time and fits(problem, plan.level + 1)), centers)
    _open(run, course, plan, centers)


def _open(run: swarmkit.Run, course: Course, plan: Plan, centers: Floats) -> None:
    problem: Any = run.problem
    stage, k = stage_of(run, plan), problem.k
    last_pass, seconds_kept = 2**62, -math.inf
    if plan.guide is None:
        notable, patience = 1e-3 / k, max(10 * k, 200)
        most_work = max(_LEAST_WORK, _MOST_PASSES * stage.pass_work)
        most_work = 1e300 if run.budget.limited else most_work
    else:  # finer gains than these only fit the sample's noise
        notable, patience = 0.02 / k / 4**plan.level, 50 + 2 * k
        most_work = max(_SAMPLE_WORK * 4**plan.level, 8 * stage.pass_work)
        last_pass = run.spent + run.remaining // 2
        seconds_kept = run.seconds_left / 2 if run.seconds_left < math.inf else seconds_kept
    heat = _HEATS[course.rounds % len(_HEATS)] / k
    accounts = new_effort(notable, course.effort * patience * (k > 1), heat)
    limits = course.effort * most_work, last_pass, seconds_kept
    course.doing = Search(accounts, stage.inward(centers), centers, *limits)
    course.plan, course.rounds = plan, course.rounds + 1


def _over(run: swarmkit.Run, search: Search) -> bool:
    accounts = search.effort[0]
    if run.spent >= search.last_pass or run.seconds_left < search.seconds_kept:
        return True
    return accounts["work"] > 0 and (
        accounts["stalled"] >= accounts["patience"]
        or accounts["work"] >= search.most_work
        or accounts["best"] == 0
    )


def _search(run: swarmkit.Run, course: Course, search: Search) -> None:
    problem: Any = run.problem
    plan, accounts = course.plan, search.effort[0]
    stage, work = stage_of(run, plan), float(accounts["work"])
    step = max(min(max(_FIRST_STEP, 3 * work), _LONGEST_STEP), 60 * stage.pass_work)
    accounts["quota"] = min(work + step, search.most_work)
    accounts["most_passes"] = min(search.last_pass - run.spent, run.remaining)
    accounts["seconds"] = run.seconds_left - max(search.seconds_kept, 0)
    found = stage.engine.advance(search.current, accounts, course.rng[0])
    run.charge(int(accounts["passes"]))
    if found is None:
        return
    if plan.guide is None:
        with reserving(run, 6):
            centers, value = stage.price(found)
        report(run, centers, value)
    else:
        centers, value = stage.price(found)
    if 0 < value < stage.frame.resolution:
        _open(run, course, attrs.evolve(plan, precise=True), search.best)
    else:
        search.best = centers
