"""Lloyd's method on all the rows. Each pass is one evaluation, and is reported."""

import attrs
import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.nearest import NearestCenters
from swarmkit_kmeans import tuning
from swarmkit_kmeans.clustering import Clustering, Data, filled_labels
from swarmkit_kmeans.problem import data_of, problem_of, report, reserving


def start_lloyd(run: swarmkit.Run, centers: Floats, momentum: bool) -> "Lloyd | Alternation":
    """Make the first pass from these centres."""
    run.charge()
    with reserving(run, 1.5 if problem_of(run).is_sse else 2):
        if problem_of(run).is_sse:
            return Lloyd.start(run, centers, momentum)
        return Alternation.around(run, centers)


@attrs.define(eq=False)
class Lloyd:
    """For the SSE. A row is skipped until the centres have drifted as far as its cluster's lead
    over the next (Hamerly 2010).

    Among many rows the centres creep the same way for hundreds of passes. With `momentum` a pass
    aims ahead of them, as Nesterov's method does, until one gains too little.
    """

    clustering: Clustering
    momentum: bool
    aimed: Floats  # the centres that the last pass measured from
    previous: Floats  # the means before it
    drifts: Floats  # for each cluster, how much its rows' leads may have shrunk in all
    due: Floats  # for each row, the drift at which it is looked at again
    passes: int = 1
    streak: int = 0  # passes since the momentum was dropped

    @classmethod
    def start(cls, run: swarmkit.Run, centers: Floats, momentum: bool) -> "Lloyd":
        data, k = data_of(run), len(centers)
        labels, leads = np.empty(len(data.rows), np.int32), np.empty(len(data.rows))
        search = NearestCenters(data.rows, centers)

        def label(start: int, stop: int) -> None:
            labels[start:stop], leads[start:stop] = search.find(np.arange(start, stop, dtype="i4"))

        search.in_jobs(label, data.threads)
        momentum = momentum and len(labels) >= tuning.MOMENTUM_ROWS * k
        lloyd = cls(Clustering.of(data, labels, k), momentum, centers, centers, np.zeros(k), leads)
        lloyd._repair(data)
        report(run, lloyd.clustering.centers, lloyd.clustering.sse)
        return lloyd

    def step(self, run: swarmkit.Run, tolerance: float) -> bool:
        """Make a pass. False once one without momentum gains no more than that part of the SSE."""
        data, means, before = data_of(run), self.clustering.centers.copy(), self.clustering.sse
        ahead = max(0, (self.streak - 1) / (self.streak + 2)) if self.momentum else 0
        self._assign(data, means + ahead * (means - self.previous) if ahead else means)
        self._repair(data)
        run.charge()
        gaining = before - self.clustering.sse > tolerance * self.clustering.sse
        self.previous, self.passes = means, self.passes + 1
        self.streak = self.streak + 1 if gaining else 0
        if not (gaining or ahead) and self.clustering.sse != self.clustering.summed_sse:
            self.clustering = Clustering.of(data, self.clustering.labels, len(means))
        report(run, self.clustering.centers, self.clustering.sse_bound)
        return gaining or ahead > 0

    def _assign(self, data: Data, centers: Floats) -> None:
        # A lead shrinks by at most the step of the row's own centre and the longest step.
        gaps = centers - self.aimed
        steps = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        self.aimed, self.drifts = centers, self.drifts + steps + steps.max()
        search, labels = NearestCenters(data.rows, centers), self.clustering.labels

        def moves(start: int, stop: int) -> tuple[Array, Array]:
            rows = np.empty(stop - start, np.int32)
            rows = rows[: _list_due(labels, self.due, self.drifts, start, rows)]
            nearest, leads = search.find(rows)
            count = _keep_movers(labels, self.due, self.drifts, rows, nearest, leads)
            return rows[:count].copy(), nearest[:count].copy()

        for movers, targets in search.in_jobs(moves, data.threads):
            self.clustering.move(data, movers, targets, checked=False)

    def _repair(self, data: Data) -> None:
        """Refill empty clusters, and renew the means where rounding has built up."""
        if not self.clustering.is_accurate:
            self.clustering = Clustering.of(data, self.clustering.labels, len(self.drifts))
            self.due.fill(0)
            self.drifts.fill(0)
        if not self.clustering.sizes.all():
            self.clustering = Clustering.around(data, self.clustering.centers)
            self.due.fill(0)


@leaf
def _list_due(labels: Array, due: Floats, drifts: Floats, start: int, rows: Array) -> int:
    count = 0
    for row in range(start, start + len(rows)):
        rows[unsigned(count)] = row
        count += due[unsigned(row)] <= drifts[unsigned(labels[unsigned(row)])]
    return count


@leaf
def _keep_movers(
    labels: Array, due: Floats, drifts: Floats, rows: Array, nearest: Array, leads: Floats
) -> int:
    """Note when the rows are next due, and bring those with a new centre to the front."""
    count = 0
    for place in range(len(rows)):
        row, center = unsigned(rows[place]), unsigned(nearest[place])
        due[row] = drifts[center] + leads[place]
        rows[unsigned(count)], nearest[unsigned(count)] = row, center
        count += labels[row] != center
    return count


@attrs.define(eq=False)
class Alternation:
    """For any other objective: its best labels, its best centres, and again."""

    labels: Array
    value: float
    passes: int = 1

    @classmethod
    def around(cls, run: swarmkit.Run, centers: Floats) -> "Alternation":
        problem = problem_of(run)
        labels = problem.criterion.assign(problem.data, centers, run.threads)
        if not np.bincount(labels, problem.weights, len(centers)).all():
            filled_labels(problem.data, problem.weights, centers, run.threads)
            labels = problem.criterion.assign(problem.data, centers, run.threads)
        value, violation = problem.judge(labels, centers)
        report(run, centers, run.sign * value, violation)
        return cls(labels, run.sign * value)

    def step(self, run: swarmkit.Run, tolerance: float) -> bool:
        """Make a pass. False if no label changed, or the gain was under that part of the value."""
        problem = problem_of(run)
        run.charge()
        centers = problem.criterion.centers(problem.data, self.labels, problem.k, problem.weights)
        after = self.around(run, centers)
        slight = tolerance > 0 and self.value - after.value < tolerance * abs(after.value)
        changed = not np.array_equal(self.labels, after.labels)
        self.labels, self.value, self.passes = after.labels, after.value, self.passes + 1
        return changed and not slight
