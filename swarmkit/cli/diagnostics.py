"""How far a clustering can be trusted. Each check refits a sample, so its cost has a bound."""

import contextlib
from typing import Any

import numpy as np

import swarmkit
from swarmkit import ClusterResult
from swarmkit.cli.fitting import Fit
from swarmkit.cli.request import Request
from swarmkit.core.arrays import Array, Floats
from swarmkit.metrics import adjusted_rand
from swarmkit.plots.choice import Chosen, method_of

STABLE, DOUBTFUL = 0.75, 0.5  # mean Jaccard coefficients, as Hennig reads them
# The methods that are refitted by default: how often, and to how many rows. A mixture is slow to
# fit, and a density needs more rows.
_RESAMPLES = {"swap": 8, "mixture": 4, "peaks": 8}
_ROWS, _ROWS_FOR_PEAKS = 1_000, 4_000
_ROWS_PER_CLUSTER, _MOST_WORK = 50, 5e6  # the work is rows × columns × k

_MOST_COMPONENTS, _MOST_COVARIANCES = 20, 2 * _ROWS  # that the sample can tell anything about
# Chosen so that Gaussian noise gets no advice, and iris and the Palmer penguins do.
_FAR_BETTER, _BEYOND_CHANCE = 0.05, 15.0  # nats for each row, and for all
_ALIKE = 0.9  # the adjusted Rand index above which two partitions count as the same


def stability(
    request: Request, fit: Fit, result: ClusterResult, resamples: int | None
) -> Floats | None:
    """For each cluster, its mean Jaccard coefficient with the most similar one in a resample.

    This is the subsetting scheme of Hennig (2007): the method runs again, with the same k, on
    random halves of the rows. With `resamples` None, it is done only where it is quick.
    """
    data, weights, settings = fit.data, fit.weights, request.settings()
    method, k = method_of(result), result.k
    counted, name = fit.counted_rows(), method.partition("(")[0]
    most = _ROWS_FOR_PEAKS if name == "peaks" else _ROWS
    size = min(len(counted) // 2, max(most, _ROWS_PER_CLUSTER * k))
    if resamples is None:
        resamples = _RESAMPLES.get(name) if size * len(data.axes) * k <= _MOST_WORK else 0
    if not resamples or k == 1 or size < 2 * k:
        return None
    if name in _RESAMPLES:  # it stops by itself, and would otherwise spend each budget again
        settings = settings | {"max_seconds": None, "max_evaluations": None}
    columns = result.model.columns if isinstance(result.model, Chosen) else None
    rng, (totals, trials) = np.random.default_rng(0), np.zeros((2, k))
    for seed in range(resamples):
        some = np.sort(rng.choice(counted, size, replace=False, shuffle=False))
        rows = request.rows(data, some) if columns is None else data.X[np.ix_(some, columns)]
        again: dict[str, Any] = {"optimizer": method, "seed": seed}
        again["sample_weight"] = None if weights is None else weights[some]
        with contextlib.suppress(ValueError):  # these rows may not have k distinct values
            labels = swarmkit.cluster(rows, k, **settings | again).labels
            totals += _best_jaccard(result.labels[some], labels, k)
            trials += np.bincount(result.labels[some], minlength=k) > 0
    return totals / np.where(trials > 0, trials, np.nan) if trials.any() else None


def _best_jaccard(labels: Array, others: Array, k: int) -> Floats:
    shared = np.bincount(labels.astype(np.int64) * k + others, minlength=k * k).reshape(k, k)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1)).max(axis=1)


def mixture_fits_better(request: Request, fit: Fit, result: ClusterResult) -> bool:
    """Whether `mixture` finds other clusters, with a far greater classification likelihood.

    It is asked only where `auto` has minimised the SSE.
    """
    data, k, width = fit.data, result.k, len(fit.data.axes)
    is_auto = str(request.optimizer) == "auto" and not request.criterion.goes_by_pairs
    if not (is_auto and request.criterion.objective_name == "sse" and result.model is None):
        return False
    if not (1 < k <= _MOST_COMPONENTS and k * width * (width + 1) / 2 <= _MOST_COVARIANCES):
        return False
    some = fit.counted_rows(_ROWS)
    rows, ours = data.X[some], result.labels[some]
    try:
        theirs = swarmkit.cluster(rows, k, "mixture", seed=0).labels
    except ValueError:  # the sample has too few distinct rows
        return False
    gain = _log_likelihood(rows, theirs) - _log_likelihood(rows, ours)
    return (
        gain > max(_FAR_BETTER, _BEYOND_CHANCE / len(rows)) and adjusted_rand(ours, theirs) < _ALIKE
    )


def _log_likelihood(rows: Floats, labels: Array) -> float:
    """The mean log-likelihood of a row under a Gaussian for each cluster, up to a constant.

    Each covariance is shrunk toward the pooled one, so that a small cluster gains nothing.
    """
    rows = rows / np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1)
    groups = [rows[labels == label] for label in np.unique(labels)]
    offsets = [group - group.mean(axis=0) for group in groups]
    scatters = np.array([each.T @ each for each in offsets])
    sizes, prior = np.array(list(map(len, groups))), rows.shape[1] + 2
    pooled = scatters.sum(axis=0) / len(rows)
    covariances = (scatters + prior * pooled) / (sizes + prior)[:, None, None]
    volumes = np.linalg.slogdet(covariances + 1e-4 * np.eye(len(pooled)))[1]
    shares = sizes / len(rows)
    return float(shares @ (np.log(shares) - volumes / 2))
