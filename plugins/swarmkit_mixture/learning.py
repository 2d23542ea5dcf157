"""From a table to a MixtureModel: sample, search, then refine on all rows that memory allows."""

from typing import TYPE_CHECKING

import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats, Integers
from swarmkit_mixture import constants
from swarmkit_mixture.encoding import Encoding
from swarmkit_mixture.fitting import Sample, distinct
from swarmkit_mixture.model import MixtureModel, Step
from swarmkit_mixture.overlap import mean_overlap
from swarmkit_mixture.search import Fit

if TYPE_CHECKING:
    from swarmkit_mixture import Mixture

_MOST_VALUES = 2**24  # in the terms and responsibilities of the last EM: 128 MB
_ROWS_PER_PARAMETER = 500  # with so many, a sample's fit is within 0.001 a row of the best


def learn(method: "Mixture", run: swarmkit.Run) -> MixtureModel:
    problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
    rows, k = problem.rows.values, problem.k
    weights = problem.inlier_weights() if method.robust else problem.weights
    weights = np.ones(len(rows)) if weights is None else weights
    size = method.sample or _sample_size(k or 1, rows.shape[1])
    chosen, masses = _draw(weights, size, run.rng)
    sample = Sample(
        rows=rows[chosen],
        weights=masses,
        count=_count(weights),
        encoding=Encoding.fit(rows[chosen], masses, problem.rows.categories, method.robust),
        covariance=method.covariance,
        robust=method.robust,
        seed=int(run.rng.integers(2**63)),
    )
    fit, path = _search(sample, k)
    if unwarped := sample.unwarped(fit):
        sample = unwarped
        fit, path = _search(sample, k)
    if np.count_nonzero(weights) > len(chosen):
        more, masses = _draw(weights, max(size, _rows_to_refine(fit)), run.rng)
        fit = sample.refined(fit, rows[more], masses)
    fitted = sample.fitted(fit, lambda: _distinct_rows(problem))
    if path:
        path[fitted.k - 1] = path[fitted.k - 1]._replace(fitted=fitted)
    return MixtureModel(fitted, fitted.k, path, sample, rows)


def _sample_size(k: int, features: int) -> int:
    """More rows for many components, and fewer for many features."""
    (least, usual, most), (few, many) = constants.SAMPLE_ROWS, constants.ROWS_PER_COMPONENT
    wanted = max(usual, min(many * k, most)) * min(constants.WIDE_FEATURES / features, 1)
    return max(least, few * k, int(wanted))


def _count(weights: Floats) -> float:
    """Whole weights are copies of rows. Others count as Kish's effective sample size."""
    if (weights == np.rint(weights)).all():
        return float(weights.clip(max=1e12).sum())
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / (shares @ shares))


def _rows_to_refine(fit: Fit) -> int:
    k, terms = fit.mixture.coefficients.shape[1:]
    return int(min(_MOST_VALUES // (terms + k), _ROWS_PER_PARAMETER * sum(fit.em.parameters(k))))


def _distinct_rows(problem: swarmkit.ClusteringProblem) -> Array:
    return problem.rows.values[problem.rows.first_distinct(problem.k or 1, problem.weights)]


def _search(sample: Sample, k: int | None) -> tuple[Fit, list[Step]]:
    """The best fit and, if k is not given, a record of each k that was tried.

    Further components also mend the shape of a cluster, with no valley between them. So k has the
    greatest gain in ICL over one component, after a discount for overlap.
    """
    if k is not None:
        return sample.best_fit(k), []
    most = min(constants.MOST_COMPONENTS, len(distinct(sample.rows)), int(sample.count) // 2)
    size = max(2.0, sample.count / (1 + sample.count / constants.COARSENING))
    search = sample.search(min(sample.count, constants.PRIOR_ROWS))
    fits = search.path(size, most)
    path = [
        Step(fit.icl(size) - fits[0].icl(size), 0.0, _split_shares(before, fit), sample.fitted(fit))
        for before, fit in zip(fits[:1] + fits, fits, strict=False)
    ]
    best, points = 0, search.views[0]
    for place in np.argsort([-step.gain for step in path], kind="stable"):
        if path[place].gain > path[best].score:
            overlap = mean_overlap(points, fits[place].responsibilities)
            path[place] = path[place]._replace(overlap=overlap)
        best = place if path[place].score > path[best].score else best
    return fits[best], path


def _split_shares(before: Fit, after: Fit) -> tuple[float, float]:
    """The shares of the two components of `after` that are most nearly one in `before`."""
    overlaps = (before.responsibilities / before.em.weights) @ after.responsibilities.T
    if overlaps.shape[1] == 1:
        return 1.0, 0.0
    pair = np.argsort(overlaps[np.sort(overlaps)[:, -2].argmax()])[-2:]
    small, large = sorted(after.responsibilities[pair].sum(axis=1).tolist())
    return large, small


def _draw(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """At most `size` rows, and the weight that each stands for, by systematic sampling."""
    rows = np.flatnonzero(weights > 1e-100 * weights.max())
    if len(rows) <= size:
        return rows, weights[rows] / weights.max()
    rows = rng.permutation(rows)
    totals = np.cumsum(weights[rows] / weights.max())
    marks = (np.arange(size) + rng.random()) * (totals[-1] / size)
    drawn, copies = np.unique(rows[totals[:-1].searchsorted(marks)], return_counts=True)
    return drawn, copies.astype(np.float64)
