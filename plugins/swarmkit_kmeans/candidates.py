"""Hartigan's moves on all the rows, each among a short list of candidate clusters.

A sweep then takes a few distances for each row, whatever k is. Lists are inherited when clusters
are split or dissolved, and renewed from all the centres by matrix products.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, leaf, spans, spread
from swarmkit.kernels.arrays import aligned, natural
from swarmkit.kernels.groups import hartigan_factor, kernel_weights, squared_distance, weight_of
from swarmkit.kernels.nearest import nearest_centers
from swarmkit.kernels.products import ExpandedCenters, single_threaded_blas
from swarmkit.kernels.vectors.simd import LANES, broadcast, load, mask_bits, select, store
from swarmkit_kmeans import tuning
from swarmkit_kmeans.clustering import Clustering, Data, prefetch_row

_NONE = -1
_JOB_VALUES = 2**19  # of the rows that a thread takes at a time
_FLOAT32_RANGE = 1e30  # of squared distances
_FLOAT32_SPREAD = 1e5  # the most that centres' squared gaps may exceed a row's mean squared error


def working_centers(data: Data, clustering: Clustering) -> Array:
    """The means, in float32 if the rows are and their squares fit. They only propose moves."""
    mean_error = clustering.sse / clustering.masses.sum()
    fits = mean_error > 1 / _FLOAT32_RANGE and clustering.sse < _FLOAT32_RANGE
    return clustering.centers.astype(data.rows.dtype if fits else np.float64, copy=False)


class Candidates(NamedTuple):
    """For each row, as the last sweep found them."""

    lists: Array  # its candidate clusters, the cheapest first, then its own, then any _NONE
    distances: Floats  # squared, to its centre
    costs: Floats  # of a unit of its weight in the first candidate

    @classmethod
    def none(cls, count: int) -> "Candidates":
        lists = np.full((count, tuning.CANDIDATES + 1), _NONE, np.int32)
        return cls(lists, np.ones(count), np.zeros(count))

    @classmethod
    def around(cls, data: Data, centers: Floats) -> tuple[Array, "Candidates"]:
        """The label of each row's nearest centre, and the next nearest as candidates."""
        self, expanded = cls.none(len(data.rows)), ExpandedCenters.of(centers)
        labels = np.full(len(data.rows), _NONE, np.int32)

        def renew(span: tuple[int, int]) -> None:
            self._renew(data, labels, expanded, np.arange(*span, dtype=np.int32))

        with single_threaded_blas():
            spread(renew, spans(len(labels), expanded.chunk), data.threads)
        labels[:] = self.lists[:, -1]
        if _suits_float32(centers, self.distances.mean()) and labels.min() >= 0:
            return labels, self
        labels, distances = nearest_centers(data.rows, centers, data.threads)
        return labels, cls(self.lists, distances, np.zeros(len(labels)))

    def sweep(
        self, data: Data, clustering: Clustering, renewed: range, stop: Callable[[], bool]
    ) -> None:
        """Find each row's best move on threads, then make those that still gain, in order.

        The `renewed` rows get new lists first. A row that is far from its candidates is skipped,
        and so is everything once `stop()`.
        """
        rows, weights, labels = data.rows, kernel_weights(data.weights), clustering.labels
        far = self.costs > tuning.far_cost(rows.shape[1]) * self.distances
        near = np.flatnonzero(~far | np.isinf(self.costs)).astype(np.int32)
        if not len(near):
            return
        clusters = working_centers(data, clustering), clustering.masses
        expanded = _with_factors(clustering) if renewed else None
        size = expanded.chunk if expanded else _JOB_VALUES // (rows.shape[1] + 32) + 1

        def propose(span: tuple[int, int]) -> Array:
            chosen, scratch = near[slice(*span)], np.empty(self.lists.shape[1])
            if stop():
                return chosen[:0]
            if expanded and renewed.start <= chosen[-1] and chosen[0] < renewed.stop:
                self._renew(data, labels, expanded, chosen)
            return chosen[: _propose(self, rows, weights, labels, *clusters, chosen, scratch)]

        with single_threaded_blas():
            movers = np.concatenate(spread(propose, spans(len(near), size), data.threads))
        clustering.move(data, movers, self.lists[movers, 0], checked=True)

    def _renew(self, data: Data, labels: Array, expanded: ExpandedCenters, chosen: Array) -> None:
        costs = expanded.squared_distances(data.rows, chosen)[0]
        shape = self.lists.shape[1], LANES
        scratch = aligned(shape, costs.dtype), aligned(shape, np.int32)
        _renew(self, labels, chosen, costs, 1 / expanded.scaling.scale, *scratch)

    def add_halves(self, labels: Array, halves: Array) -> None:
        """Let each cluster's new half, if it has one, follow it in the lists."""
        _add_halves(self, labels, halves, np.empty(2 * self.lists.shape[1] + 2, np.int32))

    def removal_losses(self, data: Data, clustering: Clustering) -> tuple[Floats, Array]:
        """The rise in SSE if each cluster's rows went to their first candidates, and the
        candidate that most of them have, if there is a majority."""
        k = len(clustering.centers)
        losses, receivers, votes = np.zeros(k), np.full(k, _NONE, np.int32), np.zeros(k, np.int64)
        _sum_losses(self, kernel_weights(data.weights), clustering.labels, losses, receivers, votes)
        return np.where((receivers == _NONE) | np.isnan(losses), np.inf, losses), receivers

    def first_among(self, rows: Array, kept: Array, fallbacks: Array) -> Array:
        """Each of these rows' first candidate that is `kept`, or else its fallback."""
        lists = self.lists[rows]
        usable = kept[lists] & (lists != _NONE)
        first = lists[np.arange(len(rows)), usable.argmax(axis=1)]
        self.costs[rows] = 0  # so that the next sweep does not skip them
        return np.where(usable.any(axis=1), first, fallbacks)

    def copy(self) -> "Candidates":
        return Candidates._make(array.copy() for array in self)

    def renumbered(self, numbers: Array) -> "Candidates":
        """With each cluster's new number, which is _NONE for one that is gone."""
        return self._replace(lists=np.append(numbers, np.int32(_NONE))[self.lists])


def _suits_float32(centers: Floats, mean_error: float) -> bool:
    return np.square(np.ptp(centers, axis=0)).sum() < _FLOAT32_SPREAD * mean_error < math.inf


def _with_factors(clustering: Clustering) -> ExpandedCenters:
    """Centres whose products with rows are Hartigan's costs for the mean weight."""
    centers, masses = clustering.centers, clustering.masses
    close = _suits_float32(centers, clustering.sse / masses.sum())
    expanded = ExpandedCenters.of(centers, np.float32 if close else np.float64)
    factors = masses / (masses + masses.sum() / clustering.sizes.sum())
    np.multiply(expanded.matrix, factors.astype(expanded.matrix.dtype)[:, None], expanded.matrix)
    return expanded


@leaf
def _renew(
    candidates: Candidates,
    labels: Array,
    chosen: Array,
    costs: Array,
    unit: float,
    least: Array,
    clusters: Array,
) -> None:
    """Fill 32 lists at once, by insertion. A row without a label gets its cheapest cluster."""
    last = len(least) - 1
    for place, row in enumerate(chosen):
        if labels[row] != _NONE:
            candidates.distances[row] = costs[labels[row], place] * unit * unit
            costs[labels[row], place] = -math.inf
    for at in range(0, len(chosen), LANES):
        for slot in range(len(least)):
            store(least, slot, broadcast(math.inf, least))
            store(clusters, slot, broadcast(_NONE, clusters))
        for center in range(len(costs)):
            cost, cluster = load(costs, (center, at)), broadcast(center, clusters)
            if mask_bits(cost < load(least, last)):
                for slot in range(len(least)):
                    held_cost, held = load(least, slot), load(clusters, slot)
                    cheaper = cost < held_cost
                    store(least, slot, select(cheaper, cost, held_cost))
                    store(clusters, slot, select(cheaper, cluster, held))
                    cost, cluster = select(cheaper, held_cost, cost), select(cheaper, held, cluster)
        for lane, row in enumerate(chosen[at : at + LANES]):
            if labels[row] == _NONE:
                candidates.distances[row] = least[0, lane] * unit * unit
            candidates.costs[row] = least[1, lane] * unit * unit
            for slot in range(len(least)):
                candidates.lists[row, slot - 1] = clusters[slot, lane]  # its own goes last


@leaf
def _propose(
    candidates: Candidates,
    rows: Array,
    weights: Floats,
    labels: Array,
    centers: Array,
    masses: Floats,
    chosen: Array,
    sorted_costs: Floats,
) -> int:
    """Sort the chosen rows' lists, and bring those that would gain by a move to the front."""
    (lists, distances, costs), movers = candidates, 0
    for place in range(len(chosen)):
        prefetch_row(rows, chosen, place)
        row = natural(chosen[place])
        own, weight, count = natural(labels[row]), weight_of(weights, row), 0
        distances[row], sorted_costs[0] = squared_distance(rows, row, centers, own), math.inf
        for entry in range(lists.shape[1]):
            cluster = lists[row, entry]
            if cluster != own and cluster != _NONE and count < lists.shape[1] - 1:
                cost = squared_distance(rows, row, centers, natural(cluster))
                cost, slot = cost * hartigan_factor(masses[cluster], weight), count
                while slot > 0 and cost < sorted_costs[slot - 1]:
                    lists[row, slot] = lists[row, slot - 1]
                    sorted_costs[slot] = sorted_costs[slot - 1]
                    slot -= 1
                lists[row, slot], sorted_costs[slot], count = cluster, cost, count + 1
        for slot in range(count, lists.shape[1]):
            lists[row, slot] = own if slot == count else _NONE
        costs[row], chosen[movers] = sorted_costs[0], row
        movers += costs[row] < distances[row] * hartigan_factor(masses[own], -weight)
    return movers


@leaf
def _add_halves(candidates: Candidates, labels: Array, halves: Array, longer: Array) -> None:
    lists = candidates.lists
    for row in range(len(lists)):
        count = 0
        if halves[labels[row]] != _NONE:
            candidates.costs[row] = 0  # so that the next sweep does not skip it
        for entry in range(-1, lists.shape[1]):
            cluster = labels[row] if entry < 0 else lists[row, entry]
            if cluster != _NONE and (entry < 0 or cluster != labels[row]):
                longer[count], longer[count + 1] = cluster, halves[cluster]
                count += 1 + (halves[cluster] != _NONE)
        for slot in range(lists.shape[1]):
            lists[row, slot] = longer[slot] if slot < count else _NONE


@leaf
def _sum_losses(
    candidates: Candidates,
    weights: Floats,
    labels: Array,
    losses: Floats,
    receivers: Array,
    votes: Array,
) -> None:
    """A row that has just moved loses about what it gained. The vote is Boyer and Moore's."""
    lists, distances, costs = candidates
    for row in range(len(labels)):
        own, first = labels[row], lists[row, 0]
        if weight_of(weights, row) > 0:
            losses[own] += weight_of(weights, row) * abs(costs[row] - distances[row])
        if first != own and first != _NONE:
            receivers[own] = receivers[own] if votes[own] else first
            votes[own] += 1 if receivers[own] == first else -1
