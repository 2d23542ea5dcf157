"""How far apart two candidates are for a model: a Mahalanobis metric that is learnt."""

import math

import numpy as np

from swarmkit import Floats, Space
from swarmkit_surrogate import constants
from swarmkit_surrogate.constants import Prior


class Features:
    """The free variables as columns: one for each option of each choice, then one for each number.

    A metric's parameters are a weight for each choice, then the `entries` of a symmetric matrix.
    """

    def __init__(self, space: Space) -> None:
        free = space.lower < space.upper
        self.numbers = np.flatnonzero(free & ~space.unordered)
        self.choices = np.flatnonzero(free & space.unordered)
        self.count, self.widths = int(free.sum()), (space.upper - space.lower)[self.numbers]
        counts, n = space.upper[self.choices].astype(int) + 1, len(self.numbers)
        self.choice_of = np.repeat(np.arange(len(counts)), counts)
        self._options = np.array([option for count in counts for option in range(count)])
        self.entries = np.triu_indices(n) if n <= constants.MOST_ROTATED else np.diag_indices(n)
        options = np.arange(counts.sum())
        self.pairs = [np.append(options, len(options) + each) for each in self.entries]

    def offsets(self, x: Floats, centre: Floats, scale: float = 1.0) -> Floats:
        """Rows of candidates as seen from a centre, with numbers in `scale` widths of the box."""
        columns = self.choices[self.choice_of]
        options = (x[:, columns] == self._options) & (centre[columns] != self._options)
        return np.hstack((options, (x - centre)[:, self.numbers] / (scale * self.widths)))

    def priors(self) -> list[Prior]:
        """For each parameter of a metric."""
        kinds = [
            constants.SCALE if a == b else constants.ROTATION for a, b in np.transpose(self.entries)
        ]
        factor = math.sqrt(5 / max(len(self.numbers), 1))
        scaled = [prior._replace(deviation=factor * prior.deviation) for prior in kinds]
        return [constants.CHOICE] * len(self.choices) + scaled


class Metric:
    """Multiplies the numbers by exp(S), in the eigenbasis of S, and the options by a weight."""

    def __init__(self, features: Features, parameters: Floats) -> None:
        self._features, n = features, len(features.numbers)
        logarithm = np.zeros((n, n))
        logarithm[features.entries] = parameters[len(features.choices) :]
        self._logs, self._axes = np.linalg.eigh(logarithm, "U")
        self.matrix = self._axes * np.exp(self._logs)
        self._weights = np.exp(parameters[features.choice_of])

    def __call__(self, offsets: Floats) -> Floats:
        split = len(self._weights)
        return np.hstack((offsets[:, :split] * self._weights, offsets[:, split:] @ self.matrix))

    def power(self, exponent: float) -> Floats:
        """exp(exponent·S), scaled to keep volumes."""
        logs = self._logs - self._logs.sum() / max(len(self._logs), 1)
        return (self._axes * np.exp(exponent * logs)) @ self._axes.T

    def by_parameters(self, by_pairs: Floats) -> Floats:
        """The chain rule, for rows of derivatives by a stretch of each pair of the image's columns.

        The derivative of exp(S) is that of Daleckii and Krein (Higham 2008, theorem 3.11).
        """
        features, split = self._features, len(self._weights)
        a, b = features.entries
        first, second, counts = self._axes[a], self._axes[b], 2.0 - (a == b)
        rotation = (first[:, a] * second[:, b] + second[:, a] * first[:, b]).T * counts / 2
        gaps = self._logs[a] - self._logs[b] + 1e-20
        by_entries = by_pairs[:, split:] * (counts * np.sinh(gaps) / gaps) @ rotation
        by_weights = by_pairs[:, :split] @ np.eye(len(features.choices))[features.choice_of]
        return np.hstack((by_weights, by_entries))
