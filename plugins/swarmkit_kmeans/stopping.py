"""When a swap search stops. With no limit, no rule reads the clock.

It stops at the first of three signs: too many swaps without progress, too many futile swaps among
well separated clusters, or enough work. Work is counted in vector operations, about two million to
the millisecond.
"""

import math

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, Stream, below, inlined, linked, perf_counter, uniform
from swarmkit_kmeans import tuning
from swarmkit_kmeans.summaries import Plan, Summary

MOST_GAINS = 128  # that one step reports for the history
_UNKNOWN = 1.0


@attrs.define
class Trials:
    """The counters and limits of one search. Kernels change a copy that is a record."""

    least_progress: float  # the relative gain that counts as progress
    patience: float  # for `stalled`
    futile_patience: float  # for `futile`
    temperature: float  # the mean relative rise that a swap may bring and be kept
    greedy_rate: float  # the chance that a swap joins the most promising ends
    boundary: float  # the fraction of the rows that are on a boundary, in the best partition
    best: float = math.inf
    last_progress: float = math.inf  # the value then
    stalled: int = 0  # swaps since the last progress
    futile: int = 0  # swaps in a row that cost much or changed nothing
    work: float = 0.0
    # Of one step
    most_work: float = 0.0
    target: float = 0.0
    passes: int = 0
    most_passes: int = 0
    seconds: float = 0.0
    deadline: float = 0.0
    gains: int = 0


def new_trials(
    summary: Summary, effort: float, temperature: float, follows_sample: bool, boundary: float
) -> Trials:
    """For a search that begins. An `effort` of 0 allows no swap."""
    plan, k = summary.plan, summary.problem.k
    patience = tuning.swap_patience(k, summary.problem.is_sse)
    if plan.sampled:
        patience = tuning.sample_patience(k, first=True)
    if follows_sample:
        patience = min(patience, tuning.sample_patience(k, first=False))
    if plan.groups is not None:
        patience = min(patience, tuning.group_patience(len(plan.groups)))
    return Trials(
        least_progress=tuning.least_progress(k, plan.sampled)
        / (plan.growth if plan.sampled else 1),
        patience=effort * plan.growth * patience * (k > 1),
        futile_patience=max(effort * plan.growth, 1) * tuning.futile_patience(k),
        temperature=temperature / k,
        greedy_rate=plan.sampled,
        boundary=min(boundary, _UNKNOWN),
    )


def allowed_work(summary: Summary, trials: Trials) -> float:
    """Less than one run of Lloyd's method takes, and an allowance for small data."""
    plan: Plan = summary.plan
    k, (count, features) = summary.problem.k, summary.points.shape
    slowdown = 1 if summary.problem.is_sse else tuning.MINKOWSKI_SLOWDOWN
    lloyd_pass = count * (k + 4) * (features + 16)  # scikit-learn's, roughly
    allowance = slowdown * tuning.small_data_work(k, lloyd_pass)
    passes = tuning.lloyd_passes(trials.boundary, count / k)
    if plan.sampled:  # passes over all the rows will gain more than further swaps
        allowance, passes = allowance / 4, 4 * (1 + summary.follow_up) * slowdown
    longest = tuning.LONGEST_WORK + 20 * summary.pass_work
    return plan.growth * min(allowance + passes * lloyd_pass, longest)


def is_separated(trials: Trials) -> bool:
    """Whether the clusters of the best partition are well separated."""
    return trials.boundary < tuning.SEPARATED


def is_futile(trials: Trials) -> bool:
    """Whether the clusters are well separated, and no swap comes near to paying."""
    return trials.futile >= trials.futile_patience


def is_over(trials: Trials, allowed: float) -> bool:
    """Whether a search that has begun is over, if it may do that much work."""
    stalled = trials.stalled >= trials.patience
    ended = is_futile(trials) or stalled or trials.work >= allowed or trials.best == 0
    return trials.work > 0 and ended


def review(trials: Trials, on_boundary: Array) -> None:
    """After a step, count the boundary rows, and judge the futile swaps by them.

    They end a search only if the clusters were known to be well separated. Elsewhere a long run of
    them proves little, since a swap's outcome turns on just where the centre lands.
    """
    was_separated = is_separated(trials)
    if trials.gains:
        # To see none among n rows only shows that the fraction is below about 3 / n.
        trials.boundary = (np.count_nonzero(on_boundary) + 3) / (len(on_boundary) + 4)
    if is_futile(trials) and not (was_separated and is_separated(trials)):
        trials.futile = 0
        trials.futile_patience *= 1 if is_separated(trials) else 2


@linked
@inlined
def begin_step(trials: Trials) -> None:
    """Start the clock. A kernel does this, so that compiling it is not counted."""
    trials.passes, trials.gains, trials.deadline = 1, 0, perf_counter() + trials.seconds


@linked
@inlined
def out_of_budget(trials: Trials) -> bool:
    """Whether no further pass is allowed."""
    late = trials.deadline < math.inf and perf_counter() > trials.deadline
    return late | (trials.passes >= trials.most_passes)


@linked
@inlined
def wants_swap(trials: Trials) -> bool:
    """Whether the step goes on."""
    patient = (trials.stalled < trials.patience) & (trials.futile < trials.futile_patience)
    reviewing = (trials.boundary == _UNKNOWN) & (trials.stalled >= tuning.FIRST_REVIEW)
    ended = reviewing | (trials.best < trials.target) | (trials.work >= trials.most_work)
    return patient and not (ended | out_of_budget(trials))


@linked
@inlined
def begin_swap(trials: Trials, rng: Stream, value: float) -> tuple[float, float]:
    """Count a swap. Returns the value that it must get under, by Metropolis' rule, and from 0 to 1
    how thoroughly to choose it, which rises as a search of well separated clusters nears its end.
    """
    trials.stalled += 1
    thorough = (trials.futile + 1) / trials.futile_patience * (trials.boundary < tuning.SEPARATED)
    return value * (1 - trials.temperature * math.log(1 - uniform(rng))), thorough


@linked
@inlined
def tournament_size(k: int, rng: Stream, greedy: bool) -> int:
    """Among how many random clusters a swap chooses: up to 7, or up to 2k if it is greedy."""
    return 1 + (int((2.0 * k) ** math.sqrt(uniform(rng))) if greedy else below(rng, 7))


@linked
@inlined
def end_swap(trials: Trials, gains: Floats, k: int, before: float, after: float) -> bool:
    """Note where a descent ended, and say whether that is the best so far.

    `gains` gets the passes, the clock and the value of each new best.
    """
    rise = k * (after / before - 1)
    futile = (rise > tuning.FUTILE_RISE) | (abs(rise) < tuning.FUTILE_CHANGE)
    if before < math.inf:
        trials.futile = (trials.futile + 1) * futile
    if after < trials.last_progress * (1 - trials.least_progress):
        trials.last_progress, trials.stalled = after, 0
    if not after < trials.best * (1 - 1e-7):
        return False
    trials.best = after
    trials.gains += trials.gains < len(gains)
    row = trials.gains - 1
    gains[row, 0], gains[row, 1], gains[row, 2] = trials.passes, perf_counter(), after
    return True
