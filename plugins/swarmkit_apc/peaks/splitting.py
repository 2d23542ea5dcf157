"""The hierarchy of `peaks`: dips in density first, then valleys between clusters that touch."""

import math

import numpy as np

from swarmkit.kernels import Floats, Integers
from swarmkit.kernels.linkage import components
from swarmkit_apc import constants
from swarmkit_apc.constants import MOST_CELLS
from swarmkit_apc.peaks.basins import Tree, grow_tree
from swarmkit_apc.peaks.boundaries import smooth_boundaries
from swarmkit_apc.peaks.cells import Proposal, best_proposal
from swarmkit_apc.peaks.density import Density, estimate_density
from swarmkit_apc.peaks.merging import raise_to_children
from swarmkit_apc.shared.arrays import members
from swarmkit_apc.shared.hierarchy import Basis, Splits

_JUST_SHORT = -0.01  # the most evidence that a split may have and not be made


def find_splits(points: Floats, weights: Floats, threads: int) -> Splits:
    """Every split from one cluster down to single points. Those to make have evidence above 0."""
    if len(points) == 1:
        return Splits.unfounded(np.empty((0, 2), np.intp))
    density = estimate_density(points, weights, threads)
    tree = grow_tree(density, np.zeros(len(points), np.intp))
    threshold = _threshold(tree.evidence, density.is_a_line)
    regions = _Regions(density, tree._replace(evidence=tree.evidence - threshold))
    regions.split_at_valleys()
    ceilings = regions.add_spare_splits()
    # Below those, each region goes on by its dips, and each basin by its longest steps.
    inner = grow_tree(density, regions.labels)
    evidence = np.minimum(inner.evidence - threshold, ceilings[regions.labels[inner.merges[:, 0]]])
    dips = Splits.of(inner.merges, evidence, Basis.DIP)
    return Splits.joined(_steps(density, inner.steps), dips, regions.splits()).strongest_first()


def _threshold(evidence: Floats, is_a_line: bool) -> float:
    """The middle of the widest gap in the dips' evidence, within a plausible range."""
    bounds = np.add(constants.THRESHOLD_RANGE, constants.THRESHOLD_RISE_ON_A_LINE * is_a_line)
    # The fewer of the dips are plainly chance, the likelier it is that a doubtful one is real.
    plausible = np.unique(evidence[evidence > bounds[0]])  # a parent may only repeat its child's
    low, high = bounds - constants.THRESHOLD_FALL * (len(plausible) / (len(evidence) + 10)) ** 2
    levels = np.sort(np.append(evidence[(low < evidence) & (evidence < high)], [low, high]))
    widths = np.diff(levels)
    if len(sure := evidence[evidence >= high]):  # the last gap goes on beyond the range
        widths[-1] += constants.GAP_BEYOND_RANGE * math.log1p(sure.min() - high)
    return levels[widths.argmax() :][:2].mean()


def _steps(density: Density, steps: Integers) -> Splits:
    """The steps of the climb as splits, shortest first."""
    climbers = np.flatnonzero(steps != np.arange(len(steps)))
    gaps = density.points.take(climbers, axis=0) - density.points.take(steps[climbers], axis=0)
    climbers = climbers[np.argsort(np.einsum("ij,ij->i", gaps, gaps), kind="stable")]
    return Splits.unfounded(np.column_stack([steps[climbers], climbers]))


class _Regions:
    """The top of the hierarchy: the regions between significant dips, split further at valleys.

    `labels` gives each point's region. `tree` has evidence above 0 for its significant dips.
    """

    def __init__(self, density: Density, tree: Tree) -> None:
        self.density, real = density, tree.evidence > 0
        steps = np.column_stack([np.arange(len(tree.steps)), tree.steps])
        joined = np.concatenate([steps, tree.merges[~real]])
        self.labels: Integers = components(len(steps), joined).astype(np.intp)
        self.layers = [Splits.of(self.labels[tree.merges[real]], tree.evidence[real], Basis.DIP)]
        count, near_misses = self.labels.max() + 1, ~real & (tree.evidence > constants.FAINTEST_DIP)
        # Evidence rises toward the root, so a region's last is its strongest.
        regions = self.labels[tree.merges[near_misses, 0]].tolist()
        self.next_dips = dict(zip(regions, tree.evidence[near_misses], strict=True))
        self.proposals: dict[int, Proposal] = {
            region: best_proposal(density, rows, count, MOST_CELLS)
            for region, rows in enumerate(members(self.labels))
        }

    def split_at_valleys(self) -> None:
        """Take every significant proposal, then redraw the boundaries."""
        while True:
            best, proposal = max(self.proposals.items(), key=lambda item: item[1].evidence)
            if proposal.evidence <= 0:
                break
            self._divide(best, proposal.evidence, MOST_CELLS)
        before, self.labels = self.labels, smooth_boundaries(self.density, self.labels)
        moved = before != self.labels
        self._renew_proposals({*before[moved].tolist(), *self.labels[moved].tolist()}, MOST_CELLS)

    def add_spare_splits(self) -> Floats:
        """Take a few more proposals, for a larger k: by evidence plus log SSE removed.

        Returns for each region the most evidence that a split inside it may then have.
        """
        evidence = _JUST_SHORT
        for _ in range(constants.SPARE_SPLITS):
            merits = {
                region: min(proposal.evidence, 0) + math.log(proposal.gain)
                for region, proposal in self.proposals.items()
                if proposal.evidence + constants.VALLEY_PREFERENCE
                > self.next_dips.get(region, -math.inf)
            }
            if not merits:
                break
            best = max(merits, key=merits.__getitem__)
            evidence = min(evidence, self.proposals[best].evidence)
            self._divide(best, evidence, most_cells=2)
        return np.array(
            [_JUST_SHORT if each in self.next_dips else evidence for each in self.proposals]
        )

    def splits(self) -> Splits:
        """The merges of regions, children first, with each region's first point standing for it."""
        edges, evidence, bases = Splits.joined(*reversed(self.layers))
        raise_to_children(edges, evidence, np.full(len(self.proposals), -math.inf))
        return Splits(np.unique(self.labels, return_index=True)[1][edges], evidence, bases)

    def _divide(self, region: int, evidence: float, most_cells: int) -> None:
        proposal, new = self.proposals[region], len(self.proposals)
        self.labels[proposal.leaving], self.proposals[new] = new, proposal
        self.layers.append(
            Splits.of(np.array([[region, new]]), np.array([evidence]), proposal.basis)
        )
        self.next_dips.pop(region, None)
        self._renew_proposals({region, new}, most_cells)

    def _renew_proposals(self, regions: set[int], most_cells: int) -> None:
        for region in regions:
            rows = np.flatnonzero(self.labels == region)
            self.proposals[region] = best_proposal(
                self.density, rows, len(self.proposals), most_cells
            )
