"""One search in a trust region: a design, then rounds of fitting, choosing and evaluating."""

import functools
import math

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from swarmkit import Floats, FunctionProblem, Population, Run
from swarmkit_surrogate import constants
from swarmkit_surrogate.metric import Features
from swarmkit_surrogate.models import Models
from swarmkit_surrogate.process import Priors, metric_of
from swarmkit_surrogate.region import Region

_ROUNDING = 1e-11  # the relative spread of the best values, at which a search has converged
_thread_pools = functools.cache(ThreadpoolController)


@attrs.define
class Search:
    """`points[centre]` is the best. `excesses` has a row for each point, at most 0 if feasible."""

    points: Population
    excesses: Floats
    parameters: Floats  # a row for the objective's model, then one for each constraint's
    centre: int
    radius: float = constants.FIRST_RADIUS

    def add(self, points: Population, excesses: Floats) -> None:
        self.points += points
        shape = len(points), self.excesses.shape[1]  # after a failure there may be only one NaN
        self.excesses = np.vstack((self.excesses, np.broadcast_to(excesses, shape)))


def begin(run: Run) -> Search | None:
    """Evaluate a design about the start, the middle of the box or, in a restart, a random point."""
    space, (features, priors) = run.space, _setup(run)
    centre = run.sample(1) if run.spent and not run.starts else [(space.lower + space.upper) / 2]
    starts, run.starts = space.repair(np.array(run.starts or centre)), []
    x = np.vstack((starts, _design(run, features, starts[0])))
    points, excesses = _observe(run, x[np.sort(np.unique(x, axis=0, return_index=True)[1])])
    if not np.isfinite(points.values).any():
        return None
    parameters = np.tile(priors.means, (1 + excesses.shape[1], 1))
    return Search(points, excesses, parameters, int(run.order(points)[0]))


def take_round(run: Run, search: Search, batch: int) -> bool:
    """Evaluate the most promising points, and any migrants. False once it has converged."""
    features, priors = _setup(run)
    with _thread_pools().limit(limits=1, user_api="blas"):  # threads slow down small matrices
        rows = _keep_nearest(search, features)
        models = Models(
            features, priors, search.points[rows], search.excesses[rows], search.parameters
        )
        best = search.points[models.best]
        region = Region(run, models, best.x[0], search.radius)
        x = _choose(run, search, models, region, batch)
    if not len(x):
        return False
    points, excesses = _observe(run, x)
    winner = int(run.order(best + points)[0]) - 1
    search.centre = models.best if winner < 0 else len(search.points) + winner
    search.add(points, excesses)
    if winner >= 0:
        reach = constants.GROWTH * float(region.distance(points.x[winner]))
        search.radius = min(max(search.radius, reach), constants.MOST_RADIUS)
    elif not (run.problem.noisy and points.values.min() < best.values[0] + 3 * models.noise):
        search.radius *= 0.5 ** (len(points) / (constants.HALVING * math.sqrt(features.count)))
    return search.radius > constants.LEAST_RADIUS and not _has_settled(run, search, features)


def _setup(run: Run) -> tuple[Features, Priors]:
    features = run.cached("features", lambda: Features(run.space))
    return features, run.cached("priors", lambda: Priors.of(features))


def _design(run: Run, features: Features, centre: Floats) -> Floats:
    """A step either way along each number, as in Powell's methods, while the options take turns."""
    space, numbers = run.space, features.numbers
    steps = np.maximum(constants.DESIGN_STEP * features.widths, space.integral[numbers])
    steps *= np.where(centre[numbers] + steps <= space.upper[numbers], 1, -1)
    opposite = centre[numbers] - steps
    is_inside = (space.lower[numbers] <= opposite) & (opposite <= space.upper[numbers])
    x, axes = np.tile(centre, (2, features.count, 1)), np.arange(len(numbers))
    x[:, axes, numbers] += [steps, np.where(is_inside, -steps, 2 * steps)]
    x = x[0] if run.remaining < 4 * features.count else x.reshape(-1, space.size)
    for choice in features.choices:
        options = run.rng.permutation(int(space.upper[choice]) + 1)
        x[:, choice] = run.rng.permutation(np.resize(options, len(x)))
    return space.repair(x)


def _observe(run: Run, x: Floats) -> tuple[Population, Floats]:
    """The points with each constraint's excess or, where that is not to be had, their violation.

    On a discrete space it is not, since only `evaluate` spares the points that are known.
    """
    problem = run.problem
    if (
        problem.constrained
        and isinstance(problem, FunctionProblem)
        and run.space.points == math.inf
    ):
        values, violations, excesses = problem.measure(x := x[: run.remaining])
        return run.record(x, values, violations), excesses
    points = run.evaluate(x)
    return points, points.violations[:, np.newaxis]


def _keep_nearest(search: Search, features: Features) -> slice:
    """Sort the points by their distance from the centre, and drop the farthest.

    Gives the rows to fit the models to.
    """
    count = constants.NEAREST + constants.NEAREST_PER_VARIABLE * features.count
    count, x = min(count, constants.MOST_NEAREST), search.points.x
    images = metric_of(features, search.parameters[0])(features.offsets(x, x[search.centre]))
    distances = np.linalg.norm(images, axis=1)
    distances[search.centre] = -1
    rows = distances.argsort(kind="stable")[: 3 * count]
    search.points, search.excesses, search.centre = search.points[rows], search.excesses[rows], 0
    return slice(count)


def _choose(run: Run, search: Search, models: Models, region: Region, batch: int) -> Floats:
    """The rows to evaluate next. Each is chosen as if those before it had been evaluated."""
    chosen, run.starts = np.reshape(run.starts, (-1, run.space.size)), []
    known = {row.tobytes() for row in search.points.x + 0.0}
    for number in range(run.spent, run.spent + min(batch, run.remaining)):
        is_global = run.space.has_integers and number % constants.GLOBAL_PERIOD == 0
        within = Region(run, models, models.centre, 1.0) if is_global else region
        if (x := within.most_promising(chosen, known)) is not None:
            chosen = np.vstack((chosen, x))
            known.add(x.tobytes())
    return chosen


def _has_settled(run: Run, search: Search, features: Features) -> bool:
    """Whether more points than variables share the best value. Among integers, ties are usual."""
    values = np.sort(search.points.values[search.points.violations == 0])[: features.count + 2]
    if run.space.has_integers or len(values) < features.count + 2:
        return False
    return bool(values[-1] <= values[0] + _ROUNDING * min(abs(values[0]), 1e300))
