"""The search for the most likely mixture, and for its number of components.

EM stops at the nearest optimum, so it is only the local search. Around it, components are swapped
as in random swap EM (Zhao, Hautamäki, Kärkkäinen and Fränti 2012): one is removed and another is
halved. Candidates race side by side, and only the best runs to convergence.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats
from swarmkit_mixture import constants
from swarmkit_mixture.em import EM, Mixtures
from swarmkit_mixture.encoding import Encoded

_ROUNDS, _STEPS_PER_ROUND = 2, 3  # a third of the candidates stay after each round
_MOST_STEPS, _TOLERANCE = 60, 2e-4  # in log-likelihood a row
_HORIZON = 20  # steps at the present rate, within which a candidate must be able to win
_NOTABLE = 1e-3
_KMEANS_STEPS = 4


class Fit(NamedTuple):
    """One mixture after EM. Its `responsibilities` are components × rows, and add up to 1."""

    em: EM
    mixture: Mixtures
    responsibilities: Floats
    log_likelihood: float  # for each row

    def renumbered(self) -> "Fit":
        """With the components in order of their first rows."""
        shares = self.responsibilities
        order = (shares == shares.max(axis=0)).argmax(axis=1).argsort(kind="stable")
        return self._replace(mixture=self.mixture.reordered(order), responsibilities=shares[order])

    def bic(self, size: float) -> float:
        """The log-likelihood of `size` such rows, less ½·log(size) for each parameter.

        A level's probability is charged only for overfitting the sample, as in AIC, since most
        hardly differ between components. As in AICc, all cost more as k nears the number of rows.
        """
        k, rows = self.responsibilities.shape
        gaussian, multinomial = self.em.parameters(k)
        penalty = (
            0.5 * gaussian * math.log(size) + constants.LEVEL_PENALTY * multinomial * size / rows
        )
        return size * self.log_likelihood - penalty * (1 + k / max(size - k, 1))

    def icl(self, size: float) -> float:
        """BIC less the entropy of the labels (Biernacki, Celeux and Govaert 2000)."""
        shares = self.responsibilities
        return self.bic(size) + size * float(np.vdot(shares, np.log(shares / self.em.weights)))


def converge(
    em: EM,
    responsibilities: Floats,
    mixtures: Mixtures | None = None,
    to_beat: float = -math.inf,
) -> Fit:
    """Run EM from each of some responsibilities, dropping the less likely as it goes."""
    for _ in range(_ROUNDS):
        if len(responsibilities) == 1:
            break
        for _ in range(_STEPS_PER_ROUND):
            mixtures = em.maximize(responsibilities, mixtures)
            responsibilities, likelihoods = em.expect(mixtures)
        assert mixtures is not None
        kept = np.argsort(-likelihoods, kind="stable")[: (len(likelihoods) + 2) // 3]
        responsibilities, mixtures = responsibilities[kept], mixtures.take(kept)
    responsibilities, mixtures = responsibilities[:1], mixtures and mixtures.take(slice(1))
    last = -math.inf
    for _ in range(_MOST_STEPS):
        mixtures = em.maximize(responsibilities, mixtures)
        responsibilities, (likelihood,) = em.expect(mixtures)
        change, last = abs(likelihood - last), float(likelihood)
        if change < _TOLERANCE or likelihood + _HORIZON * change < to_beat:
            break
    assert mixtures is not None
    return Fit(em, mixtures, responsibilities[0], last)


class Search:
    """Fits of each form to the same rows."""

    def __init__(self, rows: Encoded, ems: Sequence[EM], rng: np.random.Generator) -> None:
        self.ems, self.rng, self.weights = ems, rng, ems[0].weights
        self.views = _views(rows, self.weights)

    def with_k(self, k: int) -> list[Fit]:
        """The best fit of each form: from k-means starts, then by swaps until a round fails."""
        starts = np.concatenate([self._kmeans(view, k) for view in self.views])
        fits = self._exchange([converge(em, starts) for em in self.ems])
        return self._exchange([self._swap(fit) for fit in fits])

    def path(self, size: float, most: int) -> list[Fit]:
        """The fit of best ICL for k = 1, 2, …, each from the last by halving a component.

        A form leaves the search once PATIENCE steps have not put it on course to win, or one step
        if it is far behind. Many clusters raise the likelihood long before their labels are clear,
        so a gain in BIC counts too.
        """
        fits = [converge(em, self.weights[None, None]) for em in self.ems]
        records = {fit.em: np.full(2, -math.inf) for fit in fits}
        last_gain = dict.fromkeys(records, 0)
        path: list[Fit] = []
        while fits:
            scores = {fit.em: np.array([fit.icl(size), fit.bic(size)]) for fit in fits}
            path.append(max(fits, key=lambda fit: scores[fit.em][0]))
            best = np.max(list(records.values()), axis=0)
            for em, score in scores.items():
                gain = score - records[em]
                if ((gain > 0) & (score + constants.LOOK_AHEAD * gain > best)).any():
                    last_gain[em] = len(path)
                records[em] = np.maximum(records[em], score)
            is_close = {em: scores[em][1] > best[1] - constants.CLOSE_BIC for em in scores}
            patience = {em: constants.PATIENCE if is_close[em] else 1 for em in scores}
            going = [fit for fit in fits if len(path) - last_gain[fit.em] < patience[fit.em]]
            fits = self._exchange([self._grow(fit) for fit in going if len(path) < most])
        return self._prune(path, size)

    def _prune(self, path: list[Fit], size: float) -> list[Fit]:
        """Swap the best fit's components, then remove one for as long as that is better still."""
        fit = self._swap(max(path, key=lambda fit: fit.icl(size)))
        place = len(fit.responsibilities) - 1
        fit = path[place] = max(path[place], fit, key=lambda fit: fit.icl(size))
        while (k := len(fit.responsibilities)) > 2:
            smaller = converge(fit.em, self._without_one(fit, min(k, constants.SPLITS)))
            path[k - 2] = max(path[k - 2], smaller, key=lambda fit: fit.icl(size))
            if smaller.icl(size) <= fit.icl(size):
                break
            fit = smaller
        return path

    def _without_one(self, fit: Fit, count: int) -> Floats:
        """Sets of responsibilities that each lack one component, most often a cheap one."""
        shares, others = fit.responsibilities, np.arange(len(fit.responsibilities) - 1)
        losses = -np.log(np.maximum(1 - shares / self.weights, 1e-7)) @ self.weights
        removed = np.resize(np.argsort(losses * self.rng.exponential(size=len(shares))), count)
        rests = shares[others + (others >= removed[:, None])]
        return rests * (self.weights / rests.sum(axis=1, keepdims=True))

    def _grow(self, fit: Fit) -> Fit:
        shares = fit.responsibilities
        count = constants.SPLITS + min(len(shares) // 2, constants.SPLITS)
        parents = np.resize(self._by_size(shares), count)
        return converge(
            fit.em, self._halve(np.broadcast_to(shares, (count, *shares.shape)), parents)
        )

    def _swap(self, fit: Fit) -> Fit:
        k, failures = len(fit.responsibilities), 0
        rounds = min(1 + k // constants.COMPONENTS_PER_ROUND, constants.MOST_FAILED_ROUNDS)
        while k > 1 and failures < rounds:
            rests = self._without_one(fit, constants.SWAPS)
            candidates = self._halve(rests, self._by_size(rests)[:, 0])
            trial = converge(fit.em, candidates, to_beat=fit.log_likelihood)
            if trial.log_likelihood > fit.log_likelihood + _NOTABLE:
                fit = trial
            else:
                failures += 1
        return fit

    def _exchange(self, fits: list[Fit]) -> list[Fit]:
        """Start each form from the others' fits, and keep what is better."""
        if len(fits) < 2:
            return fits
        shares = np.array([fit.responsibilities for fit in fits])
        trials = (
            converge(fit.em, np.delete(shares, place, axis=0), to_beat=fit.log_likelihood)
            for place, fit in enumerate(fits)
        )
        return [
            max(pair, key=lambda fit: fit.log_likelihood) for pair in zip(fits, trials, strict=True)
        ]

    def _by_size(self, responsibilities: Floats) -> Array:
        """The components in a random order that favours the large."""
        sizes = responsibilities.sum(axis=-1)
        return np.argsort(-sizes / self.rng.exponential(size=sizes.shape))

    def _halve(self, responsibilities: Floats, parents: Array) -> Floats:
        """Each set of responsibilities with one component cut in two.

        The cuts are in turn by 2-means in each view, and across the best single feature.
        """
        count, (standardized, whitened) = len(parents), self.views
        masses = responsibilities[np.arange(count), parents]
        turns = (np.arange(count) + self.rng.integers(3)) % 3
        sides = np.empty(masses.shape, bool)
        sides[turns == 0] = self._two_means(standardized, masses[turns == 0])
        sides[turns == 1] = self._two_means(whitened, masses[turns == 1])
        sides[turns == 2] = _cut_one_feature(standardized, masses[turns == 2])
        halved = np.concatenate([responsibilities, (masses * sides)[:, None]], axis=1)
        halved[np.arange(count), parents] *= ~sides
        return halved

    def _two_means(self, view: Floats, masses: Floats) -> Array:
        """The side of each row, of a plane through the mean that starts square to a random row."""
        means = masses @ view.T / (masses.sum(axis=1, keepdims=True) + 1e-300)
        normals = view.T[self._draw(masses)] - means
        for _ in range(_KMEANS_STEPS):
            sides = normals @ view > np.vecdot(normals, means)[:, None]
            half = masses * sides
            normals = half @ view.T - means * half.sum(axis=1, keepdims=True)
        return sides

    def _kmeans(self, view: Floats, k: int) -> Floats:
        """Responsibilities from a few of Lloyd's steps after k-means++, for half of the starts."""
        centers = np.empty((constants.STARTS // 2, k, len(view)))
        squares, nearest = (view * view).sum(axis=0), np.full((len(centers), 1), 1e30)
        for center in range(k):
            drawn = self._draw(nearest * self.weights)
            centers[:, center] = view.T[drawn]
            nearest = np.minimum(
                nearest, squares - 2 * centers[:, center] @ view + squares[drawn, None]
            )
        for _ in range(_KMEANS_STEPS):
            closeness = centers @ view - 0.5 * np.vecdot(centers, centers)[..., None]
            members = (closeness == closeness.max(axis=1, keepdims=True)) * self.weights
            centers = members @ view.T / (members.sum(axis=2, keepdims=True) + 1e-300)
        return members * (self.weights / members.sum(axis=1, keepdims=True))

    def _draw(self, masses: Floats) -> Array:
        """For each row of masses, one place in proportion to them."""
        return (masses / self.rng.exponential(size=masses.shape)).argmax(axis=1)


def _views(rows: Encoded, weights: Floats) -> tuple[Floats, Floats]:
    """The rows for k-means: standardised, and nearly whitened, which shows groups in thin axes."""
    numbers = np.nan_to_num(rows.numbers)
    standardized = np.concatenate([numbers, rows.indicators])
    if not len(standardized):  # every column is constant
        standardized = np.zeros((1, len(weights)))
    if not 1 < len(numbers) <= constants.MOST_SHARED_FEATURES:
        return standardized, standardized
    variances, axes = np.linalg.eigh((numbers * weights) @ numbers.T)
    whitened = (axes / np.sqrt(variances + 0.01)).T @ numbers
    return standardized, np.concatenate([whitened, rows.indicators])


def _cut_one_feature(view: Floats, masses: Floats) -> Array:
    """The side of each row, of the mean of the feature that is most bimodal.

    That is the one of least kurtosis less squared skewness, which is 1 for two points.
    """
    masses = masses / (masses.sum(axis=1, keepdims=True) + 1e-300)
    mean, m2, m3, m4 = (masses @ power.T for power in itertools.accumulate([view] * 4, np.multiply))
    variance = m2 - mean**2 + 1e-3
    third = m3 - 3 * mean * m2 + 2 * mean**3
    fourth = m4 - 4 * mean * m3 + 6 * mean**2 * m2 - 3 * mean**4
    excess = fourth / variance**2 - third**2 / variance**3
    best = np.where(excess > 1.01, excess, np.inf).argmin(axis=1)
    return view[best] > mean[np.arange(len(best)), best, None]
