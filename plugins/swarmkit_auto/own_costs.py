"""For a user's own cost: the choice between a search of centres and one of labels."""

from typing import ClassVar

import attrs
import numpy as np

import swarmkit

_SHUFFLES, _DEVIATIONS = 7, 3  # by which nearest centres must beat the shuffles' mean
_EVALUATIONS_PER_SHUFFLE = 10  # so that a short budget gets fewer
BY_LABELS = "sa(form=labels)"


def by_centers(problem: swarmkit.ClusteringProblem) -> str:
    """The recipe for a cost under which rows belong with their nearest centres."""
    if problem.constrained:
        return "chain(constrained_kmeans, abc)"
    return "chain(restarts(kmeans, count=5), sa)"


def recipe(problem: swarmkit.ClusteringProblem) -> str:
    if problem.criterion.prefers_labels:
        return BY_LABELS
    is_geometric = isinstance(problem.criterion, swarmkit.Dissimilarity | swarmkit.Index)
    if is_geometric or problem.start or problem.k == 1:
        return by_centers(problem)
    return "centers_or_labels"


@attrs.frozen
class CentersOrLabels(swarmkit.Optimizer):
    """Search centres if the cost favours compact clusters, and otherwise labels.

    It compares the partition of k-means with a few shuffles of its labels. A cost that wants groups
    to be alike, or that ignores where rows lie, cannot be lowered by moving centres.
    """

    spaces: ClassVar[tuple[str, ...]] = ("box",)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return super().choose_space(swarmkit.ClusteringProblem.require(problem))

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> None:
        return None

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return False

    def advance(self, run: swarmkit.Run[str]) -> None:
        problem = swarmkit.ClusteringProblem.require(run.problem)
        if run.state is None:
            is_compact = run.starts or _favours_compactness(run, problem)
            run.state = by_centers(problem) if is_compact else BY_LABELS
            return
        search = run.team.part("search", swarmkit.optimizer(run.state))
        while run.starts:
            run.team.hand(search, swarmkit.Solution.unevaluated(run.starts.pop(), "box"))
        if run.team.drive(search):
            run.finish()


def _favours_compactness(run: swarmkit.Run[str], problem: swarmkit.ClusteringProblem) -> bool:
    plain = problem.relaxed(swarmkit.Minkowski(), problem.weights)
    found = swarmkit.solve(plain, "kmeans(passes=10)", seed=run.rng, threads=run.threads)
    assert isinstance(found, swarmkit.ClusterResult)
    shuffles = min(_SHUFFLES, run.remaining // _EVALUATIONS_PER_SHUFFLE)
    partitions = [found.labels, *(run.rng.permutation(found.labels) for _ in range(shuffles))]
    values = []
    for labels in partitions:
        value, violation = problem.judge(*problem.decode(labels, "labels"))
        run.charge()
        run.report(labels, run.sign * value, violation, "labels")
        values.append(run.sign * value)
    compact, *shuffled = values
    if not shuffled or not np.isfinite(shuffled).all():
        return True
    return bool(compact < np.mean(shuffled) - _DEVIATIONS * np.std(shuffled))
