"""The course of `swap` and `hartigan`: a swap search on a summary, then passes over all the rows.

With no limit there is one round. Its search moves on to the means of groups if the clusters are
well separated, or to a larger sample if the first leaves doubt. Under a limit, rounds follow one
another on ever larger summaries. Many clusters are left to `breathing` from the start. An `effort`
of 0 allows no swaps, which leaves Hartigan's search.
"""

import math
import time

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import stream
from swarmkit.kernels.records import as_record
from swarmkit_kmeans import stopping, tuning
from swarmkit_kmeans.breathing import GROWTH_PASSES, Breathing, needs_growth
from swarmkit_kmeans.lloyd import Alternation, Lloyd, start_lloyd
from swarmkit_kmeans.problem import (
    given_start,
    problem_of,
    random_start,
    report,
    reserving,
)
from swarmkit_kmeans.summaries import SEEDING_PASSES, Plan, axis_count, fits, seeded, summary_of

_MOST_PASSES = 1000
_FIRST_PASSES = 9  # made however little time is left: bare seeds are a poor answer, and no quicker
# Evaluations: opening a search builds its summary and encodes the centres. A step that has used
# up its passes still measures its last partition, reloads its best and evaluates that.
_OPENING, _CLOSING = 2, 3
_SHORTEST_STEP = 2 + _CLOSING
_THOROUGH = 3  # rounds of four draws for each seed, where no swap will mend a poor one


@attrs.define(eq=False)
class Search:
    """A swap search on one summary."""

    plan: Plan
    trials: stopping.Trials
    current: Array  # as the engine takes it
    best: Floats
    value: float = math.inf  # of the best, on the summary's rows
    # Unless the summary is exact, half of the evaluations and seconds are left for all the rows.
    last_pass: int = 2**62
    seconds_kept: float = -math.inf
    share: float = 1.0  # of the usual work


@attrs.define(eq=False)
class Course:
    """The state of a run."""

    effort: float
    rng: Array
    may_group: bool
    rounds: int = 0
    setup_seconds: float = 0.0  # of the first summary, under a time limit
    search: Search | None = None  # the latest
    passes: Lloyd | Alternation | Breathing | None = None  # over all the rows, once they have begun


def first_centers(run: swarmkit.Run) -> Floats:
    """k-means++ centres for a method that makes no swaps, or random rows if the budget is tiny."""
    if run.remaining <= SEEDING_PASSES:
        return random_start(run)
    centers = seeded(run, stream(int(run.rng.integers(2**62))), _THOROUGH)[1]
    run.cache.clear()
    return centers


def advance(run: swarmkit.Run, effort: float) -> None:
    """Take one step."""
    if run.state is None:
        rng = np.array([stream((run.seed + run.spent) % 2**64)])
        run.state = Course(effort, rng, may_group=effort > 0 and problem_of(run).is_sse)
    course: Course = run.state
    search = course.search
    if course.passes:
        _pass(run, course, course.passes)
    elif search is None:
        _begin(run, course)
    elif _wants_groups(run, course, search):
        _group(run, course, search)
    elif not _is_over(run, course, search):
        _swap(run, course, search)
    elif _wants_more_rows(run, course, search):
        share = 1.0 if run.budget.limited else summary_of(run, search.plan).follow_up
        _open(run, course, Plan.of(run, 1, search.best), search.best, share=share)
    elif search.plan.exact and problem_of(run).is_sse and search.value < math.inf:
        _next_round(run, course)
    else:
        _refine(run, course, search.best)


def _begin(run: swarmkit.Run, course: Course) -> None:
    centers, before = given_start(run), run.seconds_left
    if centers is not None:
        # A summary could lose what a good start has.
        if needs_growth(problem_of(run)) or not (plan := Plan.of(run, 1, centers)).exact:
            _refine(run, course, centers)
            return
        with reserving(run, 0.4):
            _open(run, course, plan, centers)
    elif needs_growth(problem_of(run)):
        if run.remaining < GROWTH_PASSES:
            _refine(run, course, random_start(run))
            return
        course.passes = Breathing.grown(run)
    elif run.remaining < SEEDING_PASSES + _OPENING + _SHORTEST_STEP:
        _refine(run, course, first_centers(run))
    else:
        with reserving(run, 0.7):
            plan, centers = seeded(run, course.rng[0], 1 if course.effort else _THOROUGH)
            _open(run, course, plan, centers, built=True)
            course.setup_seconds = before - run.seconds_left if before < math.inf else 0.0


def _open(
    run: swarmkit.Run,
    course: Course,
    plan: Plan,
    centers: Floats,
    built: bool = False,
    share: float = 1.0,
) -> None:
    """Begin a search on the plan's summary, if the budget allows one."""
    if run.remaining < _OPENING + _SHORTEST_STEP:
        _refine(run, course, centers)
        return
    last, summary = course.search, summary_of(run, plan)
    run.charge((not built and not plan.all_rows) + summary.problem.is_sse)
    follows_sample = bool(last and last.plan.level < plan.level and not run.budget.limited)
    temperature = tuning.TEMPERATURES[course.rounds % 2]
    boundary = last.trials.boundary if last else math.inf
    trials = stopping.new_trials(summary, course.effort, temperature, follows_sample, boundary)
    search = Search(plan, trials, summary.encode(centers), centers, share=share)
    if not plan.exact:
        search.last_pass = run.spent + run.remaining // 2
        search.seconds_kept = run.seconds_left / 2 if run.seconds_left < math.inf else -math.inf
    course.search, course.passes = search, None


def _allowed_work(run: swarmkit.Run, course: Course, search: Search) -> float:
    if run.budget.limited and search.plan.exact:
        return math.inf
    usual = stopping.allowed_work(summary_of(run, search.plan), search.trials)
    return course.effort * search.share * usual


def _passes_left(run: swarmkit.Run, search: Search) -> int:
    return min(search.last_pass - run.spent, run.remaining)


def _is_first(run: swarmkit.Run, search: Search) -> bool:
    return run.incumbent is None and search.plan.level == 0 and search.trials.work == 0


def _is_cut_short(run: swarmkit.Run, search: Search) -> bool:
    late = run.seconds_left < search.seconds_kept and not _is_first(run, search)
    return late or _passes_left(run, search) < _SHORTEST_STEP


def _is_over(run: swarmkit.Run, course: Course, search: Search) -> bool:
    allowed = _allowed_work(run, course, search)
    return _is_cut_short(run, search) or stopping.is_over(search.trials, allowed)


def _swap(run: swarmkit.Run, course: Course, search: Search) -> None:
    """One step of the search."""
    summary, trials = summary_of(run, search.plan), search.trials
    # A step begins and ends with a pass, so it must be many passes long.
    step = max(tuning.FIRST_STEP, 3 * trials.work, 100 * summary.pass_work)
    step = min(step, tuning.LONGEST_STEP + 8 * summary.pass_work)
    trials.most_work = min(trials.work + step, _allowed_work(run, course, search))
    trials.most_passes = _passes_left(run, search) - _CLOSING
    trials.seconds = run.seconds_left - max(search.seconds_kept, 0)
    if _is_first(run, search) and trials.seconds < course.setup_seconds:
        trials.seconds = math.inf
        trials.most_passes = min(trials.most_passes, _FIRST_PASSES)
    if run.budget.target is not None and search.plan.exact:
        trials.target = summary.table_value(run.budget.target) * (1 - 1e-6)
    gains = np.empty((stopping.MOST_GAINS, 3))
    record = as_record(trials)
    found, on_boundary = summary.engine.step(search.current, record, gains, course.rng[0])
    search.trials = trials = stopping.Trials(*np.asarray(record).item())
    stopping.review(trials, on_boundary)
    run.charge(trials.passes + (trials.gains > 0))
    if not trials.gains:
        return
    centers, value = summary.evaluate(found)
    if search.plan.exact:
        # The history takes passes ago, seconds ago, and values scaled to end on the exact one.
        now = trials.passes + 1, time.perf_counter(), 0.0
        units = -1.0, -1.0, value / trials.best if trials.best else 0.0
        report(run, centers, value, trail=(gains[: trials.gains] - now) * units)
    if summary.problem.is_sse and 0 < value < summary.least_sse:
        _open(run, course, search.plan.in_float64(), search.best)
    else:
        search.best, search.value = centers, value


def _wants_groups(run: swarmkit.Run, course: Course, search: Search) -> bool:
    """Whether the clusters are well separated, and swaps among the rows have stopped gaining."""
    trials = search.trials
    return (
        course.may_group
        and search.value < math.inf
        and stopping.is_separated(trials)
        and not _is_cut_short(run, search)
        and (trials.stalled >= trials.futile_patience or _is_over(run, course, search))
    )


def _group(run: swarmkit.Run, course: Course, search: Search) -> None:
    """Go on among the distinct groups in the clusters, which no move of a single row carries."""
    course.may_group = False
    run.charge()
    groups = summary_of(run, search.plan).groups(search.best, search.value, course.rng[0])
    if groups is not None:
        plan = Plan(search.plan.level, groups=groups, precise=search.plan.precise)
        if len(summary_of(run, plan).rows) > problem_of(run).k:
            _open(run, course, plan, search.best)


def _wants_more_rows(run: swarmkit.Run, course: Course, search: Search) -> bool:
    """Whether the first sample leaves it open which partition is best, and more can be had."""
    return (
        summary_of(run, search.plan).follow_up > 0
        and not stopping.is_futile(search.trials)
        and _passes_left(run, search) >= _SHORTEST_STEP
        and run.seconds_left > tuning.NEXT_LEVEL_SECONDS * course.setup_seconds
        and fits(problem_of(run), 1)
    )


def _refine(run: swarmkit.Run, course: Course, centers: Floats) -> None:
    """Begin the passes over all the rows. They are Lloyd's where Hartigan's factors are near 1."""
    problem = problem_of(run)
    count, features = problem.data.shape
    few_rows = count < tuning.LLOYD_ROWS * features * problem.k
    if (few_rows or needs_growth(problem)) and _may_breathe(run, course):
        course.passes = Breathing.start(run, centers)
    else:
        course.passes = start_lloyd(run, centers, momentum=True)


def _may_breathe(run: swarmkit.Run, course: Course) -> bool:
    """Among well separated clusters, neither Hartigan's moves nor a split would gain."""
    search = course.search
    separated = search and (search.plan.groups is not None or stopping.is_separated(search.trials))
    return problem_of(run).is_sse and run.remaining > 2 and not separated


def _pass(run: swarmkit.Run, course: Course, passes: Lloyd | Alternation | Breathing) -> None:
    problem = problem_of(run)
    effort = course.effort * (course.search.plan.growth if course.search else 1)
    tolerance = tuning.pass_tolerance(problem.k, problem.data.shape[1]) / effort if effort else 1e-6
    if isinstance(passes, Breathing):
        if not passes.step(run, tolerance, effort):
            _next_round(run, course)
    elif not passes.step(run, tolerance) or passes.passes >= _MOST_PASSES:
        # The principal axes can hide a small group, which a split in all the features finds.
        wanted = not effort or axis_count(problem, 0)
        if wanted and isinstance(passes, Lloyd) and _may_breathe(run, course):
            course.passes = Breathing.start(run, passes.clustering.centers)
        else:
            _next_round(run, course)


def _next_round(run: swarmkit.Run, course: Course) -> None:
    problem, best = problem_of(run), run.incumbent
    wanted = course.effort and (run.budget.limited or not course.search)
    if not wanted or best is None or best.value == 0 or problem.k == 1 or needs_growth(problem):
        run.finish()
        return
    if not run.remaining:
        return
    x = best.x if best.kind == run.space.kind else problem.decode(best.x, best.kind)[1]
    centers, course.rounds = x.reshape(problem.k, -1), course.rounds + 1
    if course.search is None:
        plan = Plan.of(run, 0, centers)
    elif not (plan := course.search.plan).exact:
        has_time = run.seconds_left > 0.75 * (run.budget.seconds or 0)
        plan = Plan.of(run, plan.level + (has_time and fits(problem, plan.level + 1)), centers)
    _open(run, course, plan, centers)
