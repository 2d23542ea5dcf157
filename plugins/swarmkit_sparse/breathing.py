"""One round of breathing k-means: add clusters, move rows, and merge the least needed clusters."""

import attrs
import numpy as np

from swarmkit import Array, Floats
from swarmkit.kernels import leaf
from swarmkit_sparse.hartigan import Clusters, Documents, recount, sweep

# Chosen by trial on the texts of benchmarks/sparse_rows.py.
_FEATURE_SEEDS = 0.8  # the share of new clusters that start from a feature, and not from a row
_GREED = 4.0  # a feature's chance goes by this power of what it promises
_GROWING_SWEEPS = 3
_MERGED_AT_ONCE, _LEAST_MERGED = 0.5, 3  # of the clusters beyond k
_EXTRA_SHARE, _LEAST_EXTRA = 0.25, 12


@attrs.define
class Breather:
    rows: Documents
    k: int
    clusters: Clusters
    count: int = 0  # of the clusters in use
    sweeps: int = 0

    @staticmethod
    def of(rows: Documents, k: int) -> "Breather":
        return Breather(rows, k, Clusters.empty(rows, int(k + _EXTRA_SHARE * k) + _LEAST_EXTRA))

    def load(self, labels: Array) -> None:
        """Take these labels, less any cluster that has no rows."""
        numbers = (np.bincount(labels) > 0).cumsum() - 1
        self.clusters.labels[:], self.count = numbers[labels], int(numbers[-1]) + 1
        recount(self.rows, self.clusters)

    def sweep(self) -> float:
        self.sweeps += 1
        return sweep(self.rows, self.clusters, self.count)

    def score(self) -> float:
        """The sum of the clusters' scores: the higher, the lower the objective."""
        clusters, used = self.clusters, slice(self.count)
        return float(self._scores(clusters.squares[used], clusters.masses[used]).sum())

    def _scores(self, squares: Floats, masses: Floats) -> Floats:
        return np.sqrt(np.maximum(squares, 0)) if self.rows.is_spherical else squares / masses

    def breathe(self, rng: np.random.Generator) -> None:
        self._add_clusters(rng)
        for _ in range(_GROWING_SWEEPS):
            self.sweep()
        while self.count > self.k:
            surplus = self.count - self.k
            self._merge(max(int(_MERGED_AT_ONCE * surplus), min(_LEAST_MERGED, surplus)))
            self.sweep()
        self.sweep()

    def _add_clusters(self, rng: np.random.Generator) -> None:
        """Some start as the rows that have a promising feature, and the others as a single row."""
        rows, clusters = self.rows, self.clusters
        room = min(len(clusters.masses), len(clusters.labels))
        residuals, masses = np.zeros((2, len(clusters.sums)))
        _sum_residuals(rows, clusters, residuals, masses)
        promise = residuals**2 / np.maximum(masses, 1e-300)
        keys = _GREED * np.log(promise + 1e-300) + rng.gumbel(size=len(promise))
        features = (-keys).argsort()[: int(_FEATURE_SEEDS * (room - self.count))]
        targets = np.full(len(promise), -1, np.int32)
        targets[features] = self.count + np.arange(len(features))
        labels = clusters.labels.copy()
        _relabel_by_feature(rows, targets, labels)
        self.load(labels)
        self.fill(room, rng)

    def fill(self, count: int, rng: np.random.Generator) -> None:
        """Give random rows clusters of their own until there are `count`."""
        labels = self.clusters.labels.copy()
        order = rng.permutation(len(labels))
        spare = np.delete(order, np.unique(labels[order], return_index=True)[1])  # one row stays
        labels[spare[: count - self.count]] = np.arange(self.count, count)
        self.load(labels)

    def _merge(self, merges: int) -> None:
        """Ward's rule: the clusters that lose least by it each join a heavier one."""
        clusters, count = self.clusters, self.count
        squares, masses = clusters.squares[:count], clusters.masses[:count]
        products = (clusters.sums.T @ clusters.sums)[:count, :count]
        joint = np.add.outer(squares, squares) + 2 * products, np.add.outer(masses, masses)
        scores = self._scores(squares, masses)
        losses = np.add.outer(scores, scores) - self._scores(*joint)
        ranks = masses.argsort(kind="stable").argsort()
        losses[ranks[:, np.newaxis] >= ranks] = np.inf
        targets, partners, receivers = np.arange(count), losses.argmin(axis=1), set()
        for cluster in losses.min(axis=1).argsort()[:-1].tolist():
            partner = partners[cluster]
            if merges and cluster not in receivers and targets[partner] == partner:
                targets[cluster], merges = partner, merges - 1
                receivers.add(partner)
        self.load(targets[clusters.labels])


@leaf
def _sum_residuals(rows: Documents, clusters: Clusters, residuals: Floats, masses: Floats) -> None:
    """For each feature, over the rows that have it: Σ weight · (value − mean), and Σ weight."""
    for row, label in enumerate(clusters.labels):
        share = rows.weights[row] / clusters.masses[label]
        for place in range(rows.starts[row], rows.starts[row + 1]):
            feature = rows.columns[place]
            residuals[feature] += rows.values[place] - share * clusters.sums[feature, label]
            masses[feature] += rows.weights[row]


@leaf
def _relabel_by_feature(rows: Documents, targets: Array, labels: Array) -> None:
    """Each row goes to the target of the greatest of its features that have one."""
    for row in range(len(labels)):
        greatest = 0.0
        for place in range(rows.starts[row], rows.starts[row + 1]):
            target, size = targets[rows.columns[place]], abs(rows.values[place])
            if target >= 0 and size > greatest:
                labels[row], greatest = target, size
