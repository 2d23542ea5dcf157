"""The hierarchy of `peaks`: density dips first, then valleys between mounds."""

import math

import numpy as np

from swarmkit.kernels import Floats
from swarmkit.kernels.linkage import components
from swarmkit_apc.basins import Tree, grow_tree
from swarmkit_apc.boundaries import smooth_boundaries
from swarmkit_apc.convex import Split, best_split
from swarmkit_apc.hierarchy import DIP, PILE, SPACING, VALLEY, Splits
from swarmkit_apc.merging import raise_to_children
from swarmkit_apc.shapes import members
from swarmkit_apc.terrain import Terrain, survey

_SURELY_CHANCE, _SURELY_REAL = -1.0, 4.75
_SPARE_VALLEYS = 8
_JUST_SHORT = -0.01
_MOST_PILES = 32
FAVOUR = 0.0


def find_splits(points: Floats, weights: Floats, threads: int) -> Splits:
    """Every split from one cluster down to single points. Those to make have evidence above 0."""
    if len(points) == 1:
        return Splits.of(np.empty((0, 2), np.intp), np.empty(0), DIP)
    terrain = survey(points, weights, threads)
    splits = _split_terrain(terrain)
    if splits.evidence[0] <= 0 and _are_piles(terrain, weights):
        return Splits.of(splits.edges, np.full(len(splits.edges), math.inf), PILE)
    return splits


def _split_terrain(terrain: Terrain) -> Splits:
    tree = grow_tree(terrain, np.zeros(len(terrain.points), np.intp))
    bar = _widest_gap(tree.evidence)
    division = _Division(terrain, tree._replace(evidence=tree.evidence - bar))
    division.split_touching_mounds()
    division.add_spare_splits()
    regions = division.labels
    # Below those, each region goes on by dips, and each basin by its longest steps.
    inner = grow_tree(terrain, regions)
    ceilings = np.array(division.ceilings)[regions[inner.merges[:, 0]]]
    dips = Splits.of(inner.merges, np.minimum(inner.evidence - bar, ceilings), DIP)
    return Splits.strongest_first(_steps(terrain, inner), dips, division.splits())


def _widest_gap(evidence: Floats) -> float:
    """The middle of the widest gap in the evidence, within the range where there is doubt."""
    levels = np.append(evidence, [-math.inf, math.inf]).clip(_SURELY_CHANCE, _SURELY_REAL)
    levels.sort()
    widest = np.diff(levels).argmax()
    return levels[widest : widest + 2].mean()


def _steps(terrain: Terrain, tree: Tree) -> Splits:
    climbers = np.flatnonzero(tree.steps != np.arange(len(tree.steps)))
    lengths = np.linalg.norm(
        terrain.points[climbers] - terrain.points[tree.steps[climbers]], axis=1
    )
    climbers = climbers[np.argsort(lengths, kind="stable")]
    edges = np.column_stack([tree.steps[climbers], climbers])
    return Splits.of(edges, np.full(len(edges), -math.inf), SPACING)


def _are_piles(terrain: Terrain, weights: Floats) -> bool:
    """Whether the data is a few rows repeated many times, other than the nodes of a grid."""
    spacing = terrain.distances[:, 0]
    on_grid = len(weights) > 4 and np.median(spacing) < 1.001 * spacing.min()
    return len(weights) <= min(_MOST_PILES, np.median(weights)) and not on_grid


class _Division:
    """The top of the hierarchy: regions, and the merges of region numbers that undo them."""

    def __init__(self, terrain: Terrain, tree: Tree) -> None:
        self.terrain = terrain
        real = tree.evidence > 0
        steps = np.column_stack([np.arange(len(tree.steps)), tree.steps])
        self.labels = components(len(steps), np.concatenate([steps, tree.merges[~real]]))
        self.labels = self.labels.astype(np.intp)
        self.dips = Splits.of(self.labels[tree.merges[real]], tree.evidence[real], DIP)
        self.valleys: list[tuple[int, int, float]] = []
        self.offers = [best_split(terrain, rows) for rows in members(self.labels)]
        # No split inside a region may come before the split that made it.
        self.ceilings = [_JUST_SHORT] * len(self.offers)
        self.next_dips = np.full(len(self.offers), -math.inf)
        np.maximum.at(self.next_dips, self.labels[tree.merges[~real, 0]], tree.evidence[~real])

    def split_touching_mounds(self) -> None:
        while self.offers[region := int(np.argmax([o.evidence for o in self.offers]))].evidence > 0:
            self._divide(region, self.offers[region].evidence)
            self._renew_offers(region, len(self.offers) - 1)
        before = self.labels
        self.labels = smooth_boundaries(self.terrain, before, np.ones(len(self.offers), bool))
        moved = before != self.labels
        self._renew_offers(*np.union1d(before[moved], self.labels[moved]))

    def add_spare_splits(self) -> None:
        """Insignificant valleys, for a larger k, where they are better founded than any dip."""
        for _ in range(_SPARE_VALLEYS):
            merits = np.array([self._merit(offer) for offer in self.offers])
            merits[merits < self.next_dips - FAVOUR] = -math.inf
            if merits[region := int(merits.argmax())] == -math.inf:
                return
            self._divide(region, min(merits[region], self.ceilings[region]))
            pair = [region, len(self.offers) - 1]
            among = np.isin(np.arange(len(self.offers)), pair)
            self.labels = smooth_boundaries(self.terrain, self.labels, among)
            self._renew_offers(*pair)

    def splits(self) -> Splits:
        """The merges of regions, children first, with each region's first point standing for it."""
        valleys = np.array(self.valleys[::-1]).reshape(-1, 3)
        below = Splits.of(valleys[:, :2].astype(np.intp), valleys[:, 2], VALLEY)
        edges, evidence, bases = map(np.concatenate, zip(below, self.dips, strict=True))
        raise_to_children(edges, evidence, np.full(len(self.offers), -math.inf))
        return Splits(np.unique(self.labels, return_index=True)[1][edges], evidence, bases)

    def _merit(self, offer: Split) -> float:
        return offer.evidence

    def _divide(self, region: int, evidence: float) -> None:
        self.labels[self.offers[region].leaving] = len(self.offers)
        self.valleys.append((region, len(self.offers), evidence))
        self.ceilings[region] = min(self.ceilings[region], evidence)
        self.next_dips[region] = -math.inf
        self.offers.append(self.offers[region])
        self.ceilings.append(self.ceilings[region])
        self.next_dips = np.append(self.next_dips, -math.inf)

    def _renew_offers(self, *regions: int) -> None:
        for region in regions:
            self.offers[region] = best_split(self.terrain, np.flatnonzero(self.labels == region))
