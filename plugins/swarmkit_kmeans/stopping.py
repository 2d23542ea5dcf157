"""When a search on a stage ends, and when the passes over all rows do. No rule reads the clock.

Work is counted in vector operations, about two million to the millisecond.
"""

from swarmkit import Array
from swarmkit_kmeans.effort import Effort, new_effort
from swarmkit_kmeans.plans import Plan, is_pilot
from swarmkit_kmeans.problem import ProblemWithK
from swarmkit_kmeans.stages import Stage

_LONG_WORK = 2e9
_SLOWER_TRIALS = 5  # under other objectives than SSE, whose descents go through every row


def new_accounts(
    problem: ProblemWithK, plan: Plan, effort: float, heat: float, follows_sample: bool
) -> Array:
    """The accounts of a search, with the trials that it may make in vain."""
    k = problem.k
    fewest = min(1.5 * k**3, 300) if problem.is_sse else 300
    notable, patience = 1e-3 / k, max((14 + k / 6) * k, fewest)
    if plan.sampled:  # finer gains than these only fit the sample's noise
        notable, patience = 0.02 / k / plan.growth, min(20 + 2 * k, 100 + k // 4)
    if follows_sample:  # where the gross flaws were mended
        patience = min(patience, 16 + 3 * k)
    if plan.groups is not None:
        patience = min(patience, 20 + 5 * len(plan.groups))
    effort *= plan.growth
    proof = max(effort, 1) * (10 + k / 8)
    return new_effort(notable, effort * patience * (k > 1), proof, heat / k, greed=plan.sampled)


def most_work(stage: Stage, contested: float) -> float:
    """Under one start of k-means, plus an allowance for small data that grows with k.

    The more rows lie near a border, the more passes k-means takes, and the more a search can find.
    """
    plan, k = stage.plan, stage.problem.k
    count, features = stage.rows.shape
    slowness = 1 if stage.problem.is_sse else _SLOWER_TRIALS
    one_pass = count * (k + 4) * ((plan.width or features) + 16)  # of scikit-learn's, roughly
    allowance = slowness * min(1e6 + 4e4 * k * k, 4e6 + 2.5e5 * k + 8 * one_pass, 4e7)
    passes = 0.5 + min(14 * contested, count / k / 150, 3.5)
    longest = _LONG_WORK + 20 * stage.pass_work
    if is_pilot(stage.problem, plan):
        allowance, passes = allowance / 4, 8 * slowness
    elif plan.sampled:  # passes over all the rows will gain more than further swaps
        allowance, passes = allowance / 4, 4 * slowness
    return plan.growth * min(allowance + passes * one_pass, longest)


def is_proved(accounts: Effort) -> bool:
    """Whether the clusters are clear-cut, and no swap comes near to paying."""
    return accounts["futile"] >= accounts["proof"]


def is_exhausted(accounts: Effort, work: float) -> bool:
    """Whether a search that has begun is over, if it may do that much work."""
    return accounts["work"] > 0 and (
        is_proved(accounts)
        or accounts["stalled"] >= accounts["patience"]
        or accounts["work"] >= work
        or accounts["best"] == 0
    )


def pass_tolerance(problem: ProblemWithK, effort: float) -> float:
    """The gain below which passes over all rows end. A dearer pass has to gain more."""
    if not effort:
        return 1e-6
    dearness = min(max(problem.k * (problem.data.shape[1] + 4) / 1200, 1), 50)
    return 1e-6 * dearness / effort
