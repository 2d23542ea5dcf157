"""The search on all the rows and features, for wide rows and for many clusters.

Clusters are grown to their number by splits, as in Linde, Buzo and Gray (1980). Each round then
splits those that gain most, and dissolves as many of those whose removal costs least, as in
Fritzke's breathing k-means (2020). Hartigan's moves follow every change.
"""

import math

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels.sampling import even_sample
from swarmkit_kmeans import tuning
from swarmkit_kmeans.candidates import Candidates
from swarmkit_kmeans.clustering import Clustering, Data
from swarmkit_kmeans.problem import OVERHEAD, ProblemWithK, data_of, problem_of, report
from swarmkit_kmeans.splitting import Splits, find_splits
from swarmkit_kmeans.summaries import axis_count, sample_size

GROWTH_PASSES = 24
"""The fewest evaluations that `Breathing.grown` needs."""

_ROUND_PASSES = 6  # the fewest that a round needs
_QUICK_LABELLING = 10**10  # rows · centres · features that keep Ctrl-C waiting about 0.2 s


@attrs.frozen
class Timing:
    """What the result will take, as measured under a time limit. Without one, all is 0."""

    pass_seconds: float = 0.0  # to read the rows
    result_seconds: float = 0.0  # to check the data, and to make a result of labels
    labelling_seconds: float = 0.0  # to give the rows to the nearest of k centres

    def can_label(self, run: swarmkit.Run) -> bool:
        """Whether the limit leaves room for that labelling."""
        return self.labelling_seconds <= tuning.LABELLING_SHARE * (run.budget.seconds or 0)

    def spare_seconds(self, run: swarmkit.Run) -> float:
        """What is left of the limit after the result has been made."""
        labelling = self.labelling_seconds * self.can_label(run)
        return run.seconds_left - OVERHEAD - self.result_seconds - labelling

    def is_late(self, run: swarmkit.Run) -> bool:
        return self.spare_seconds(run) < 0


@attrs.define(eq=False)
class Breathing:
    """Between rounds it holds the best partition that it has met."""

    clustering: Clustering
    candidates: Candidates
    renewed: int = 0  # the row that the next renewal of candidates begins with
    inherited: int = 0  # rows still to be renewed since the clusters were grown
    moved: bool = False  # whether any row has moved since the last renewal
    work: float = 0.0  # of the rounds, in distances for each row
    timing: Timing = attrs.Factory(Timing)

    @classmethod
    def grown(cls, run: swarmkit.Run) -> "Breathing":
        """Grow the first clusters on a sample, and `start` from those."""
        data = data_of(run)
        affordable = len(data.rows) // tuning.SEED_RATIO // tuning.SEED_ROWS
        seeds = min(problem_of(run).k, tuning.MOST_SEEDS, max(affordable, 2))
        chosen = even_sample(len(data.rows), data.weights, tuning.SEED_ROWS * seeds, run.rng)
        sample, labels = Data(data.rows[chosen], None, run.threads), np.zeros_like(chosen, np.int32)
        small = cls(Clustering.of(sample, labels, 1), Candidates.none(len(labels)))
        small._grow(run, sample, seeds, doubling=True)
        return cls.start(run, small.clustering.centers)

    @classmethod
    def start(cls, run: swarmkit.Run, centers: Floats) -> "Breathing":
        """Give the rows to the nearest of these centres, and split until there are k clusters."""
        data, k, before = data_of(run), problem_of(run).k, run.seconds_left
        labels, candidates = Candidates.around(data, centers)
        labelling, before = _seconds_since(run, before), run.seconds_left
        self = cls(Clustering.of(data, labels, len(centers)), candidates)
        labelling *= (k + tuning.PASS_DISTANCES) / (len(centers) + tuning.PASS_DISTANCES)
        one_pass = _seconds_since(run, before) / 2
        passes = tuning.RESULT_PASSES + tuning.CENTER_PASSES * k / len(labels)
        self.timing = Timing(one_pass, passes * one_pass, labelling)
        run.charge()
        if not self.clustering.sizes.all():
            self._keep(self.clustering.sizes > 0)
        self.inherited = len(labels) * (len(self.clustering.centers) < k)
        self._grow(run, data, k, doubling=False)
        if missing := k - len(self.clustering.centers):  # for want of evaluations, or of digits
            run.charge()
            centers = np.pad(self.clustering.centers, ((0, missing), (0, 0)), "edge")
            self.clustering = Clustering.around(data, centers)
            self.candidates.costs.fill(0)
        if self._report(run, going=True) and not self.inherited:
            self._settle(run, data, tuning.SETTLED_ROUND)
            self._report(run, going=True)
        return self

    def step(self, run: swarmkit.Run, tolerance: float, effort: float) -> bool:
        """Make a round, and say whether to make another. An `effort` of 0 only moves rows."""
        data, k, swaps = data_of(run), len(self.clustering.centers), 0
        best, inherited, sse = None, self.inherited, self.clustering.sse
        if effort and k > 1 and self._has_room_to_breathe(run):
            best = self.clustering.copy(), self.candidates.copy()
            swaps = self._breathe(run, data)
        elif self.moved or self.inherited or run.budget.limited:
            self._sweep(run, data, self._rows_to_renew())
        self._settle(run, data, max(tolerance, tuning.SETTLED_ROUND * (effort > 0)))
        gain = sse - self.clustering.sse
        if best and (len(self.clustering.centers) != k or not gain >= 0):
            (self.clustering, self.candidates), gain = best, 0.0
        if not 0 < swaps * self.clustering.sse / k < gain:  # gross flaws are mended at any cost
            self.work += min(k, tuning.SCANNED_CENTERS) + tuning.ROUND_DISTANCES
        allowed = effort * max(tuning.DEFAULT_DISTANCES, tuning.SMALL_PRODUCTS / data.rows.size)
        promising = gain > tolerance * self.clustering.sse or inherited > 0
        going = promising and (not effort or self.work < allowed)
        if effort and run.budget.limited and needs_growth(problem_of(run)):
            going = self.clustering.sse > 0
        return self._report(run, going)

    def _report(self, run: swarmkit.Run, going: bool) -> bool:
        """Offer the partition. Returns `going`, unless the budget is spent.

        A result labels the rows by the centres, which with many takes long. Then the labels are
        offered instead until the end, and at the end too if the time limit is short.
        """
        clustering, data = self.clustering, data_of(run)
        late = self.timing.is_late(run)
        going = going and not late and run.remaining > 0
        quick = data.rows.size * len(clustering.centers) <= _QUICK_LABELLING
        if self.timing.can_label(run) and (quick or not going):
            report(run, clustering.centers, clustering.sse)
        else:
            run.report(clustering.labels, clustering.sse * (1 + 1e-12), kind="labels")
        if late:
            run.reserve(run.seconds_left)
            run.finish()
        return going

    def _has_room_to_breathe(self, run: swarmkit.Run) -> bool:
        """Unlike sweeps, a round that is cut short gains nothing."""
        share = self._rows_to_renew() / len(self.clustering.labels)
        seconds = (
            share * self.timing.labelling_seconds
            + tuning.ROUND_RESULTS * self.timing.result_seconds
        )
        return run.remaining >= _ROUND_PASSES and self.timing.spare_seconds(run) > seconds

    def _rows_to_renew(self) -> int:
        count, k = len(self.clustering.labels), len(self.clustering.centers)
        return math.ceil(count * min(tuning.SCANNED_CENTERS / k, 1))

    def _sweep(self, run: swarmkit.Run, data: Data, renewing: int = 0) -> None:
        """One evaluation, which renews the candidates of that many rows."""
        count = len(data.rows)
        renewed = range(self.renewed, min(self.renewed + renewing, count))
        if self.inherited:  # such a list may lack the nearest cluster, however far the others are
            self.candidates.costs[renewed.start : renewed.stop] = 0
            self.inherited -= len(renewed)
        sse, stoppable = self.clustering.sse, run.incumbent is not None
        self.candidates.sweep(
            data, self.clustering, renewed, lambda: stoppable and self.timing.is_late(run)
        )
        if not self.clustering.is_accurate:
            k = len(self.clustering.centers)
            self.clustering = Clustering.of(data, self.clustering.labels, k)
        self.renewed = renewed.stop % count
        self.moved = self.clustering.sse != sse or (self.moved and not renewed)
        run.charge()

    def _settle(self, run: swarmkit.Run, data: Data, tolerance: float) -> None:
        """Sweep until the gain is no more than that part of the SSE."""
        before = math.inf
        while before - self.clustering.sse > tolerance * self.clustering.sse:
            if not run.remaining or self.timing.is_late(run):
                return
            before = self.clustering.sse
            self._sweep(run, data)

    def _grow(self, run: swarmkit.Run, data: Data, goal: int, doubling: bool) -> None:
        """Split clusters and sweep, until there are `goal`.

        Where the budget is too short for that, all clusters are split at a time, and where it is
        shorter still, sweeps are left out.
        """
        final = problem_of(run).k
        sweeping = 1.5 * self.timing.pass_seconds  # until it has been timed
        splitting = 2 * sweeping
        while (missing := goal - (k := len(self.clustering.centers))) and run.remaining > 3:
            levels, before = math.ceil(math.log(final / k, 1 + tuning.GROWTH)), run.seconds_left
            late = self.timing.spare_seconds(run) < levels * (splitting + sweeping)
            hurried = late or run.remaining < 2 * levels + 6
            splits = self._find_splits(
                run, data, tried=tuning.SPLITS_TRIED * missing if late else k
            )
            typical = np.average(splits.gains, weights=splits.gains + 1e-300)
            least = typical * (tuning.LEAST_HURRIED_SPLIT if hurried else tuning.LEAST_SPLIT)
            count = k if hurried or doubling else math.ceil(tuning.GROWTH * k)
            if not (count := min(count, missing, int(np.count_nonzero(splits.gains > least)))):
                return
            self._split(data, splits, count)
            splitting, before = _seconds_since(run, before), run.seconds_left
            levels = math.ceil(math.log2(final / (k + count)))
            needed = sweeping + levels * (splitting + sweeping / 2)
            if run.remaining > levels + 4 and self.timing.spare_seconds(run) > needed:
                self._sweep(run, data)
                sweeping = _seconds_since(run, before)

    def _breathe(self, run: swarmkit.Run, data: Data) -> int:
        """Split some clusters, and dissolve as many. Returns their number."""
        k = len(self.clustering.centers)
        losses = np.sort(self.candidates.removal_losses(data, self.clustering)[0])
        splits = self._find_splits(run, data, k, least=0.0 if run.budget.limited else losses[0])
        gains = np.sort(splits.gains)[::-1]
        promising = int(np.count_nonzero(gains > tuning.PROMISING * losses))
        count = min(max(promising, run.budget.limited), math.ceil(tuning.BREATH * k))
        if (count := min(count, int(np.count_nonzero(gains)))) and not self.timing.is_late(run):
            self._split(data, splits, count)
            self._sweep(run, data)
        if count or self.moved or self.inherited:
            self._sweep(run, data, self._rows_to_renew())
        if len(self.clustering.centers) > k and not self.timing.is_late(run):
            self._dissolve(data, count)
        return count

    def _find_splits(self, run: swarmkit.Run, data: Data, tried: int, least: float = 0.0) -> Splits:
        """Of the `tried` clusters with the greatest SSE, those that have at least `least`."""
        costs = self.candidates.distances * (1 if data.weights is None else data.weights)
        errors = np.bincount(self.clustering.labels, costs, len(self.clustering.centers))
        clusters = np.sort(np.argsort(-errors, kind="stable")[:tried])
        run.charge()
        return find_splits(
            data,
            self.clustering,
            clusters[errors[clusters] >= least],
            self.candidates.distances,
            run.rng,
        )

    def _split(self, data: Data, splits: Splits, count: int) -> None:
        """Make the `count` splits that gain most."""
        k, labels = len(splits.gains), self.clustering.labels
        parents = np.argsort(-splits.gains, kind="stable")[:count]
        halves = np.full(k, -1, np.int32)
        halves[parents] = np.arange(k, k + count)
        self.candidates.add_halves(labels, halves)
        self.clustering = self.clustering.select(np.append(np.arange(k), parents), labels)
        self.clustering.masses[k:] = self.clustering.sizes[k:] = 0
        movers = np.flatnonzero(splits.leaving & (halves[labels] >= 0)).astype(np.int32)
        self.clustering.move(data, movers, halves[labels[movers]], checked=False)

    def _dissolve(self, data: Data, count: int) -> None:
        """Give the rows of the `count` clusters whose removal costs least to their candidates."""
        losses, receivers = self.candidates.removal_losses(data, self.clustering)
        kept, labels = _all_but_cheapest(losses, receivers, count), self.clustering.labels
        movers = np.flatnonzero(~kept[labels]).astype(np.int32)
        targets = self.candidates.first_among(movers, kept, receivers[labels[movers]])
        self.clustering.move(data, movers, targets, checked=False)
        self._keep(kept)

    def _keep(self, kept: Array) -> None:
        """Drop the other clusters, which have no rows with weight."""
        numbers = np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)
        labels = numbers[self.clustering.labels].clip(0)
        self.clustering = self.clustering.select(np.flatnonzero(kept), labels)
        self.candidates, self.moved = self.candidates.renumbered(numbers), True


def _seconds_since(run: swarmkit.Run, seconds_left: float) -> float:
    """0 without a time limit, so that no decision then depends on the clock."""
    return seconds_left - run.seconds_left if seconds_left < math.inf else 0.0


def _all_but_cheapest(losses: Floats, receivers: Array, count: int) -> Array:
    """Which clusters to keep. One that receives rows stays: its loss is out of date."""
    kept, needed = np.ones(len(losses), np.bool_), set()
    for cluster in np.argsort(losses, kind="stable")[: np.isfinite(losses).sum()].tolist():
        if count and cluster not in needed and kept[receivers[cluster]]:
            kept[cluster], count = False, count - 1
            needed.add(receivers[cluster])
    return kept


def needs_growth(problem: ProblemWithK) -> bool:
    """Whether the clusters are too many for swaps of one centre at a time, or for their axes."""
    (count, features), k, axes = problem.data.shape, problem.k, axis_count(problem, 0)
    work = (sample_size(problem, 0) or count) * k * tuning.swap_cost(axes or features)
    too_few_axes = axes is not None and axes < k + tuning.SPARE_AXES
    return problem.is_sse and (too_few_axes or work > tuning.MOST_SWAP_WORK)
