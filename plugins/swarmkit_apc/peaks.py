"""The hierarchy of `peaks`: dips in density first, then valleys between mounds."""

import math

import numpy as np

from swarmkit.kernels import Floats, Integers
from swarmkit.kernels.linkage import components
from swarmkit_apc.basins import Tree, grow_tree
from swarmkit_apc.boundaries import smooth_boundaries
from swarmkit_apc.convex import Offer, best_offer
from swarmkit_apc.hierarchy import DIP, SPACING, Splits
from swarmkit_apc.merging import raise_to_children
from swarmkit_apc.shapes import condensed, members
from swarmkit_apc.terrain import Terrain, survey

_DOUBT = np.array([0.0, 5.0])  # a dip below this range is chance, and one above it is real
_ON_A_LINE = 3.5  # there every border is a narrow neck, and chance dips score this much more
_LENIENCE = 6.0  # how far that range falls if every dip looks real
_BEYOND_DOUBT = 0.7  # the weight, on a log scale, of a gap's part above that range
_MOST_CELLS, _SPARE_SPLITS = 4, 8
_VALLEYS_LEAD = 1.0  # by which an insignificant valley may trail a dip and still be preferred
_FAINT = -1.0  # a fainter dip says nothing, and waits for the spare splits
_JUST_SHORT = -0.01


def find_splits(points: Floats, weights: Floats, threads: int) -> Splits:
    """Every split from one cluster down to single points. Those to make have evidence above 0."""
    if len(points) == 1:
        return Splits.of(np.empty((0, 2), np.intp), np.empty(0), DIP)
    terrain = survey(condensed(points), weights, threads)
    tree = grow_tree(terrain, np.zeros(len(points), np.intp))
    bar = _widest_gap(tree.evidence, _DOUBT + _ON_A_LINE * terrain.is_a_line)
    division = _Division(terrain, tree._replace(evidence=tree.evidence - bar))
    division.split_touching_mounds()
    ceilings = division.add_spare_splits()
    # Below those, each region goes on by its dips, and each basin by its longest steps.
    inner = grow_tree(terrain, division.labels)
    evidence = np.minimum(inner.evidence - bar, ceilings[division.labels[inner.merges[:, 0]]])
    dips = Splits.of(inner.merges, evidence, DIP)
    return Splits.joined(_steps(terrain, inner.steps), dips, division.splits()).strongest_first()


def _widest_gap(evidence: Floats, doubt: Floats) -> float:
    """The middle of the widest gap in the evidence, within the range where there is doubt."""
    # The fewer of the dips are plainly chance, the likelier it is that a doubtful one is real.
    own = np.unique(evidence[evidence > doubt[0]])  # a parent may only repeat its child's
    doubt = doubt - _LENIENCE * (len(own) / (len(evidence) + 10)) ** 2
    levels = np.sort(np.append(evidence[(doubt[0] < evidence) & (evidence < doubt[1])], doubt))
    widths = np.diff(levels)
    if len(sure := evidence[evidence >= doubt[1]]):  # the last gap goes on beyond the range
        widths[-1] += _BEYOND_DOUBT * math.log1p(sure.min() - doubt[1])
    return levels[widths.argmax() :][:2].mean()


def _steps(terrain: Terrain, steps: Integers) -> Splits:
    climbers = np.flatnonzero(steps != np.arange(len(steps)))
    gaps = terrain.points.take(climbers, axis=0) - terrain.points.take(steps[climbers], axis=0)
    climbers = climbers[np.argsort(np.einsum("ij,ij->i", gaps, gaps), kind="stable")]
    edges = np.column_stack([steps[climbers], climbers])
    return Splits.of(edges, np.full(len(edges), -math.inf), SPACING)


class _Division:
    """The top of the hierarchy: the regions between significant dips, split further at valleys.

    `labels` gives each point's region. `tree` has evidence above 0 for its significant dips.
    """

    def __init__(self, terrain: Terrain, tree: Tree) -> None:
        self.terrain, real = terrain, tree.evidence > 0
        steps = np.column_stack([np.arange(len(tree.steps)), tree.steps])
        joined = np.concatenate([steps, tree.merges[~real]])
        self.labels: Integers = components(len(steps), joined).astype(np.intp)
        self.layers = [Splits.of(self.labels[tree.merges[real]], tree.evidence[real], DIP)]
        count, near_misses = self.labels.max() + 1, ~real & (tree.evidence > _FAINT)
        # Evidence rises toward the root, so a region's last is its strongest.
        regions = self.labels[tree.merges[near_misses, 0]].tolist()
        self.next_dips = dict(zip(regions, tree.evidence[near_misses], strict=True))
        self.offers: dict[int, Offer] = {
            region: best_offer(terrain, rows, count, _MOST_CELLS)
            for region, rows in enumerate(members(self.labels))
        }

    def split_touching_mounds(self) -> None:
        """Take every significant offer, then redraw the boundaries between mounds."""
        while True:
            best, offer = max(self.offers.items(), key=lambda item: item[1].evidence)
            if offer.evidence <= 0:
                break
            self._divide(best, offer.evidence, _MOST_CELLS)
        before, self.labels = self.labels, smooth_boundaries(self.terrain, self.labels)
        moved = before != self.labels
        self._renew_offers({*before[moved].tolist(), *self.labels[moved].tolist()}, _MOST_CELLS)

    def add_spare_splits(self) -> Floats:
        """Take a few more offers, for a larger k: those that remove most error for their doubt.

        Returns for each region the most evidence that a split inside it may then have.
        """
        evidence = _JUST_SHORT
        for _ in range(_SPARE_SPLITS):
            merits = {
                region: min(offer.evidence, 0) + math.log(offer.gain)
                for region, offer in self.offers.items()
                if offer.evidence + _VALLEYS_LEAD > self.next_dips.get(region, -math.inf)
            }
            if not merits:
                break
            best = max(merits, key=merits.__getitem__)
            evidence = min(evidence, self.offers[best].evidence)
            self._divide(best, evidence, most_cells=2)
        return np.array(
            [_JUST_SHORT if each in self.next_dips else evidence for each in self.offers]
        )

    def splits(self) -> Splits:
        """The merges of regions, children first, with each region's first point standing for it."""
        edges, evidence, bases = Splits.joined(*reversed(self.layers))
        raise_to_children(edges, evidence, np.full(len(self.offers), -math.inf))
        return Splits(np.unique(self.labels, return_index=True)[1][edges], evidence, bases)

    def _divide(self, region: int, evidence: float, most_cells: int) -> None:
        offer, new = self.offers[region], len(self.offers)
        self.labels[offer.leaving], self.offers[new] = new, offer
        self.layers.append(Splits.of(np.array([[region, new]]), np.array([evidence]), offer.basis))
        self.next_dips.pop(region, None)
        self._renew_offers({region, new}, most_cells)

    def _renew_offers(self, regions: set[int], most_cells: int) -> None:
        for region in regions:
            rows = np.flatnonzero(self.labels == region)
            self.offers[region] = best_offer(self.terrain, rows, len(self.offers), most_cells)
