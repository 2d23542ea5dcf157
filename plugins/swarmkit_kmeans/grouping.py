"""Finding the distinct groups that clusters consist of, so that a search can move them whole."""

import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import Stream, leaf
from swarmkit.kernels.groups import squared_distance
from swarmkit.kernels.seeding import further_seeds
from swarmkit_kmeans.descent import Descent
from swarmkit_kmeans.plans import Plan
from swarmkit_kmeans.problem import problem_of
from swarmkit_kmeans.stages import Stage, stage_of

# A centre of its own saves a distinct group this share of a cluster's SSE, and this many rows'.
_GROUP_SHARE, _GROUP_ROWS = 0.03, 4
_HIDDEN_ROWS = 2.5  # a hidden one can be a pair of rows
_SUSPECTS, _OUTLYING = 16, 1.4  # rows for each cluster, and their least cost over the mean


def condensed(
    run: swarmkit.Run, stage: Stage, centers: Floats, sse: float, rng: Stream
) -> Plan | None:
    """A stage of the groups that clusters consist of, unless each is only one.

    No move of a single row carries a distinct group from one cluster to another. Here it does.
    """
    least = sse * max(_GROUP_SHARE / len(centers), _GROUP_ROWS / len(stage.rows))
    return _with_further_seeds(run, stage, centers, least, rng)


def uncovered(run: swarmkit.Run, level: int, descent: Descent, rng: Stream) -> Plan | None:
    """Like `condensed`, for groups that the principal axes hid. Their rows cost the most."""
    problem, centers = problem_of(run), descent.centers
    costs = np.empty(len(problem.data))
    _fill_costs(problem.data, descent.labels, centers, costs)
    if problem.weights is not None:
        costs *= problem.weights
    suspects = np.flatnonzero(costs > _OUTLYING * costs.mean())
    if not len(suspects):
        return None
    suspects = suspects[np.argsort(-costs[suspects], kind="stable")[: _SUSPECTS * problem.k]]
    weights = None if problem.weights is None else problem.weights[suspects]
    stage = Stage(run, problem.data[suspects], weights, Plan(level, groups=centers))
    return _with_further_seeds(run, stage, centers, _HIDDEN_ROWS * costs.mean(), rng)


def _with_further_seeds(
    run: swarmkit.Run, stage: Stage, centers: Floats, least: float, rng: Stream
) -> Plan | None:
    k, frame, saving = len(centers), stage.frame, float(stage.inward_value(least))
    places = further_seeds(frame.table, stage.inward(centers), 3 * k + 64, saving, rng)
    groups = np.concatenate([centers, stage.rows[frame.order[places]]])
    plan = Plan(stage.plan.level, groups=groups, precise=stage.plan.precise)
    return plan if len(places) and len(stage_of(run, plan).rows) > k else None


@leaf
def _fill_costs(rows: Array, labels: Array, centers: Floats, costs: Floats) -> None:
    for row in range(len(rows)):
        costs[row] = squared_distance(rows, row, centers, labels[row])
