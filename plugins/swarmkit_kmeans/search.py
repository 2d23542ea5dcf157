"""The course of `swap` and `hartigan`: rounds of a search on a stage, then passes over all rows.

With no limit there is one round. It moves on to a stage of groups if the clusters are clear-cut,
or to a larger one if its sample leaves doubt. Under a limit, rounds follow one another on ever
larger stages. An `effort` of 0 allows no swaps, which leaves Hartigan's search.
"""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import stream
from swarmkit_kmeans import stopping
from swarmkit_kmeans.descent import Descent
from swarmkit_kmeans.effort import CLEAR_CUT, trail_of
from swarmkit_kmeans.grouping import condensed, uncovered
from swarmkit_kmeans.plans import Plan, axis_count, fits, is_pilot, plan_for
from swarmkit_kmeans.polish import Polish, report, reserving
from swarmkit_kmeans.problem import problem_of
from swarmkit_kmeans.stages import given_start, seeded, stage_of

_FIRST_STEP, _LONGEST_STEP = 3e6, 2e8  # of work
_MOST_PASSES = 1000
_FIRST_PASSES = 8  # made however little time is left: bare seeds are a poor answer, and no quicker
_HEATS = 0.02, 0.06  # of one cluster's share of the value, in alternate rounds
_NEXT_STAGE = 8  # the time that a larger stage needs, as a multiple of setting up the first


@attrs.define(eq=False)
class Search:
    """A search on one stage."""

    plan: Plan
    effort: Array
    current: Floats  # in the table's coordinates
    best: Floats
    value: float = math.inf  # of the best, on the stage's rows
    # A search on a rough stage leaves half of the evaluations and seconds for all the rows.
    last_pass: int = 2**62
    seconds_kept: float = -math.inf


@attrs.define(eq=False)
class Course:
    """The state of a run."""

    effort: float
    rng: Array
    may_condense: bool
    may_uncover: bool
    rounds: int = 0
    setup_seconds: float = 0.0  # of the first stage, under a time limit
    search: Search | None = None  # the latest
    polish: Polish | None = None


def advance(run: swarmkit.Run, effort: float) -> None:
    """Take one step."""
    problem = problem_of(run)
    if run.state is None:
        rng = np.array([stream((run.seed + run.spent) % 2**64)])
        may_group = effort > 0 and problem.is_sse
        run.state = Course(effort, rng, may_group, may_group and bool(axis_count(problem, 0)))
    course: Course = run.state
    search = course.search
    if course.polish:
        tolerance = stopping.pass_tolerance(problem, effort * (search.plan.growth if search else 1))
        if not course.polish.step(run, tolerance) or course.polish.passes >= _MOST_PASSES:
            _after_passes(run, course, course.polish)
    elif search is None:
        _begin(run, course)
    elif _wants_groups(run, course, search):
        course.may_condense, stage = False, stage_of(run, search.plan)
        if plan := condensed(run, stage, search.best, search.value, course.rng[0]):
            _open(run, course, plan, search.best)
    elif not _over(run, course, search):
        _search(run, course, search)
    elif _wants_more_rows(run, course, search):
        _open(run, course, plan_for(run, 1, search.best), search.best)
    elif search.plan.rough or not problem.is_sse:
        course.polish = Polish.start(run, search.best, hartigan=True)
    else:
        _next_round(run, course)


def _begin(run: swarmkit.Run, course: Course) -> None:
    centers, before = given_start(run), run.seconds_left
    if centers is None:
        with reserving(run, 0.7):
            _open(run, course, *seeded(run, course.rng[0], thorough=not course.effort))
            if before < math.inf:
                course.setup_seconds = before - run.seconds_left
    elif (plan := plan_for(run, 1, centers)).rough:  # which could lose what a good start has
        course.polish = Polish.start(run, centers, hartigan=True)
    else:
        with reserving(run, 0.4):
            _open(run, course, plan, centers)


def _wants_groups(run: swarmkit.Run, course: Course, search: Search) -> bool:
    """Whether the clusters are clear-cut, and swaps among the rows have stopped gaining."""
    accounts = search.effort[0]
    return (
        course.may_condense
        and search.value < math.inf
        and accounts["contested"] < CLEAR_CUT
        and not _cut_short(run, search)
        and (accounts["stalled"] >= accounts["proof"] or _over(run, course, search))
    )


def _wants_more_rows(run: swarmkit.Run, course: Course, search: Search) -> bool:
    """Whether the first sample leaves it open which partition is best, and more can be had."""
    return (
        is_pilot(problem_of(run), search.plan)
        and not stopping.is_proved(search.effort[0])
        and run.spent < search.last_pass
        and run.seconds_left > _NEXT_STAGE * course.setup_seconds
        and fits(problem_of(run), 1)
    )


def _after_passes(run: swarmkit.Run, course: Course, polish: Polish) -> None:
    descent = polish.descent
    if course.may_uncover and course.search and isinstance(descent, Descent):
        course.may_uncover = course.may_condense = False
        if plan := uncovered(run, course.search.plan.level, descent, course.rng[0]):
            _open(run, course, plan, descent.centers)
            return
    _next_round(run, course)


def _next_round(run: swarmkit.Run, course: Course) -> None:
    problem = problem_of(run)
    best, wanted = run.incumbent, course.effort and (run.budget.limited or not course.search)
    if not wanted or best is None or best.value == 0 or problem.k == 1:
        run.finish()
        return
    centers, course.rounds = best.x.reshape(problem.k, -1), course.rounds + 1
    if course.search is None:
        plan = plan_for(run, 0, centers)
    elif (plan := course.search.plan).rough:
        has_time = run.seconds_left > 0.75 * (run.budget.seconds or 0)
        plan = plan_for(run, plan.level + (has_time and fits(problem, plan.level + 1)), centers)
    _open(run, course, plan, centers)


def _open(run: swarmkit.Run, course: Course, plan: Plan, centers: Floats) -> None:
    last, heat = course.search, _HEATS[course.rounds % 2]
    follows_sample = bool(last and last.plan.level < plan.level and not run.budget.limited)
    accounts = stopping.new_accounts(problem_of(run), plan, course.effort, heat, follows_sample)
    if last:
        accounts["contested"] = last.effort["contested"]
    search = Search(plan, accounts, stage_of(run, plan).inward(centers), centers)
    if plan.rough:
        search.last_pass = run.spent + run.remaining // 2
        if run.seconds_left < math.inf:
            search.seconds_kept = run.seconds_left / 2
    course.search, course.polish = search, None


def _most_work(run: swarmkit.Run, course: Course, search: Search) -> float:
    if run.budget.limited and not search.plan.rough:
        return math.inf
    contested = search.effort[0]["contested"]
    return course.effort * stopping.most_work(stage_of(run, search.plan), contested)


def _cut_short(run: swarmkit.Run, search: Search) -> bool:
    late = run.spent > 0 and run.seconds_left < search.seconds_kept
    return late or run.spent >= search.last_pass


def _over(run: swarmkit.Run, course: Course, search: Search) -> bool:
    most_work = _most_work(run, course, search)
    return _cut_short(run, search) or stopping.is_exhausted(search.effort[0], most_work)


def _search(run: swarmkit.Run, course: Course, search: Search) -> None:
    stage, accounts = stage_of(run, search.plan), search.effort[0]
    work = float(accounts["work"])
    # Each step begins and ends with a pass, so it must be many passes long.
    step = min(
        max(_FIRST_STEP, 3 * work, 100 * stage.pass_work), _LONGEST_STEP + 8 * stage.pass_work
    )
    accounts["quota"] = min(work + step, _most_work(run, course, search))
    accounts["most_passes"] = min(search.last_pass - run.spent, run.remaining)
    accounts["seconds"] = run.seconds_left - max(search.seconds_kept, 0)
    if not run.spent and accounts["seconds"] < course.setup_seconds:
        accounts["seconds"] = math.inf
        accounts["most_passes"] = min(accounts["most_passes"], _FIRST_PASSES)
    if run.budget.target is not None and not search.plan.rough:
        accounts["goal"] = stage.inward_value(run.budget.target) * (1 - 1e-6)
    found = stage.engine.advance(search.current, accounts, course.rng[0])
    run.charge(int(accounts["passes"]))
    if found is None:
        return
    centers, value = stage.price(found)
    if not search.plan.rough:
        report(run, centers, value, trail=trail_of(accounts, value))
    if stage.problem.is_sse and 0 < value < stage.resolution:
        _open(run, course, search.plan.in_float64(), search.best)
    else:
        search.best, search.value = centers, value
