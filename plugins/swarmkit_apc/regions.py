"""The top of the hierarchy of `peaks`: the regions between significant dips, split at valleys."""

import math

import attrs
import numpy as np

from swarmkit.kernels import Integers
from swarmkit.kernels.linkage import components
from swarmkit_apc.basins import Tree
from swarmkit_apc.boundaries import smooth_boundaries
from swarmkit_apc.convex import Offer, best_offer
from swarmkit_apc.hierarchy import DIP, Splits
from swarmkit_apc.merging import raise_to_children
from swarmkit_apc.shapes import members
from swarmkit_apc.terrain import Terrain

_SPARE_SPLITS = 8
_VALLEYS_LEAD = 2.5  # by which an insignificant valley may trail a dip and still be preferred
_JUST_SHORT = -0.01
_FAINT = -1.0  # with many features a fainter dip says nothing, and waits for the spare splits


@attrs.define
class Region:
    offer: Offer
    next_dip: float = -math.inf
    ceiling: float = _JUST_SHORT  # no split inside it may come before the split that made it


class Division:
    """`labels` gives each point's region. `tree` has evidence above 0 for its significant dips."""

    def __init__(self, terrain: Terrain, tree: Tree) -> None:
        self.terrain, real = terrain, tree.evidence > 0
        steps = np.column_stack([np.arange(len(tree.steps)), tree.steps])
        joined = np.concatenate([steps, tree.merges[~real]])
        self.labels: Integers = components(len(steps), joined).astype(np.intp)
        self.layers = [Splits.of(self.labels[tree.merges[real]], tree.evidence[real], DIP)]
        groups = members(self.labels)
        next_dips = np.full(len(groups), -math.inf)
        np.maximum.at(next_dips, self.labels[tree.merges[~real, 0]], tree.evidence[~real])
        if not terrain.can_be_drawn:
            next_dips[next_dips < _FAINT] = -math.inf
        self.regions = [
            Region(best_offer(terrain, rows, len(groups)), dip)
            for rows, dip in zip(groups, next_dips, strict=True)
        ]

    def split_touching_mounds(self) -> None:
        """Take every significant offer, then redraw the boundaries between mounds."""
        while True:
            offers = [region.offer.evidence for region in self.regions]
            if max(offers) <= 0:
                break
            self._renew_offers(self._divide(offers.index(max(offers)), max(offers)))
        self._renew_offers(self._smooth(list(range(len(self.regions)))))

    def add_spare_splits(self) -> None:
        """Take a few more offers, for a larger k: those that remove most error for their doubt."""
        evidence = _JUST_SHORT
        for _ in range(_SPARE_SPLITS):
            merits = {
                number: min(region.offer.evidence, 0) + math.log(region.offer.gain)
                for number, region in enumerate(self.regions)
                if region.offer.evidence + _VALLEYS_LEAD > region.next_dip and region.offer.gain
            }
            if not merits:
                break
            best = max(merits, key=merits.__getitem__)
            evidence = min(evidence, self.regions[best].offer.evidence)
            self._smooth(pair := self._divide(best, evidence))
            self._renew_offers(pair, most_cells=2)
        for region in self.regions:
            if region.next_dip == -math.inf and not self.terrain.can_be_drawn:
                region.ceiling = min(region.ceiling, evidence)

    def splits(self) -> Splits:
        """The merges of regions, children first, with each region's first point standing for it."""
        edges, evidence, bases = Splits.joined(*reversed(self.layers))
        raise_to_children(edges, evidence, np.full(len(self.regions), -math.inf))
        return Splits(np.unique(self.labels, return_index=True)[1][edges], evidence, bases)

    def _divide(self, number: int, evidence: float) -> list[int]:
        old, pair = self.regions[number], [number, len(self.regions)]
        self.labels[old.offer.leaving] = pair[1]
        self.layers.append(Splits.of(np.array([pair]), np.array([evidence]), old.offer.basis))
        self.regions[number] = Region(old.offer, ceiling=min(old.ceiling, evidence))
        self.regions.append(attrs.evolve(self.regions[number]))
        return pair

    def _smooth(self, numbers: list[int]) -> list[int]:
        """Redraw the boundaries among these regions, and say which changed."""
        before, among = self.labels, np.isin(np.arange(len(self.regions)), numbers)
        self.labels = smooth_boundaries(self.terrain, before, among)
        moved = before != self.labels
        return list(np.union1d(before[moved], self.labels[moved]))

    def _renew_offers(self, numbers: list[int], **limits: int) -> None:
        for number in numbers:
            rows = np.flatnonzero(self.labels == number)
            self.regions[number].offer = best_offer(self.terrain, rows, len(self.regions), **limits)
