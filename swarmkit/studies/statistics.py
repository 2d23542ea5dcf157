"""Whether optimizers differ: Friedman's test, and a test of each pair with Holm's correction."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np
from scipy import stats

from swarmkit.core.arrays import Array, Floats
from swarmkit.studies.ranking import rank

ALPHA = 0.05
_MOST_EXACT = 13  # problems whose every flip of signs is tried


class Pair(NamedTuple):
    """`p` is Holm-corrected. `ahead` did better in the test, whether significantly or not."""

    ahead: str
    behind: str
    p: float
    significant: bool


@attrs.frozen
class Verdict:
    """The tests over `count` of `unit`, which is "problems" or "runs".

    With fewer than `needed`, no outcome at all could be significant. `friedman_p` is NaN for
    fewer than three optimizers, or two of the unit.
    """

    unit: str
    count: int
    needed: int
    mean_ranks: dict[str, float]  # best first
    friedman_p: float
    pairwise_test: str
    pairs: list[Pair]

    @property
    def too_few(self) -> bool:
        return self.count < self.needed

    def groups(self) -> list[list[str]]:
        """The longest stretches of the ranking within which no pair differs significantly."""
        names = list(self.mean_ranks)
        apart = {frozenset(pair[:2]) for pair in self.pairs if pair.significant}
        groups, reached = [], 0
        for first in range(len(names)):
            end = first + 1
            while end < len(names) and not any(
                frozenset((name, names[end])) in apart for name in names[first:end]
            ):
                end += 1
            if end > max(reached, first + 1):
                groups.append(names[first:end])
            reached = max(reached, end)
        return groups

    def __str__(self) -> str:
        if not self.pairs:
            return "There is only one optimizer, so there is nothing to test."
        if self.too_few:
            return (
                f"There are too few {self.unit} to tell: no difference can be significant with "
                f"{self.count}. It takes at least {self.needed}."
            )
        best = next(iter(self.mean_ranks))
        beaten = [pair.behind for pair in self.pairs if pair.significant and pair.ahead == best]
        over = f"Over {self.count} {self.unit}"
        if len(beaten) == len(self.mean_ranks) - 1:
            return f"{over}, {best} is significantly better than every other optimizer."
        if beaten:
            return (
                f"{over}, {best} ranks first and is significantly better than {', '.join(beaten)}."
            )
        if any(pair.significant for pair in self.pairs):
            return f"{over}, {best} ranks first, but is not significantly better than any other."
        return f"{over}, no two optimizers differ significantly."


def across_problems(names: list[str], ranks: Floats) -> Verdict:
    """`ranks` is [problem, optimizer]. Pairs are tested on ranks, as problems share no scale."""

    def signed_rank(a: Array, b: Array) -> tuple[Floats, Array]:
        gaps = (ranks[:, a] - ranks[:, b]).T
        return _wilcoxon(gaps), gaps.sum(axis=1) <= 0

    test = "Wilcoxon's signed-rank test"
    return _verdict("problems", names, ranks, test, signed_rank, lambda n: 2 / 2**n)


def across_runs(names: list[str], costs: Floats) -> Verdict:
    """`costs` is [optimizer, seed] on one problem. A shared seed does not make two runs a pair."""
    pooled = rank(costs.ravel()).reshape(costs.shape)

    def rank_sum(a: Array, b: Array) -> tuple[Floats, Array]:
        u, p = np.transpose(list(map(stats.mannwhitneyu, pooled[a], pooled[b])))
        return np.nan_to_num(p, nan=1.0), u <= costs.shape[1] ** 2 / 2

    ranks, test = stats.rankdata(pooled.T, axis=1), "the Mann–Whitney test"
    return _verdict("runs", names, ranks, test, rank_sum, lambda n: 2 / math.comb(2 * n, n))


def _wilcoxon(gaps: Floats) -> Floats:
    """The p of each row. Zeros are dropped."""
    if gaps.shape[1] < 2:
        return np.ones(len(gaps))
    if gaps.shape[1] > _MOST_EXACT:
        return np.array([stats.wilcoxon(row).pvalue if row.any() else 1.0 for row in gaps])
    # With ties, `stats.wilcoxon` runs this same test, but ranks anew for each flip of the signs.
    zeros = (gaps == 0).sum(axis=1, keepdims=True)
    signed = np.sign(gaps) * (stats.rankdata(abs(gaps), axis=1) - zeros)
    return stats.permutation_test((signed,), np.sum, permutation_type="samples", axis=1).pvalue


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment, which SciPy lacks."""
    order = p.argsort()
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)[order.argsort()]


def _verdict(
    unit: str,
    names: list[str],
    ranks: Floats,
    test_name: str,
    test: Callable[[Array, Array], tuple[Floats, Array]],
    least_p: Callable[[int], float],
) -> Verdict:
    """`test` gives pairs' p, and whether the first leads. `least_p` is its floor for a count."""
    count, means = len(ranks), ranks.sum(axis=0) / max(len(ranks), 1)
    order = means.argsort(kind="stable").tolist()
    couples = list(itertools.combinations(order, 2))
    needed = next(n for n in itertools.count(1) if least_p(n) * len(couples) <= ALPHA)
    raw, leading = test(*np.transpose(couples)) if couples else (np.empty(0), np.empty(0))
    # With ties SciPy approximates, and on a few runs can claim less than the exact floor.
    adjusted = holm(np.maximum(raw, least_p(count))).tolist()
    pairs = [
        Pair(names[a if leads else b], names[b if leads else a], p, p <= ALPHA)
        for (a, b), leads, p in zip(couples, leading, adjusted, strict=True)
    ]
    mean_ranks = {names[at]: float(means[at]) for at in order}
    return Verdict(unit, count, needed, mean_ranks, _friedman(ranks), test_name, pairs)


def _friedman(ranks: Floats) -> float:
    if ranks.shape[0] < 2 or ranks.shape[1] < 3:
        return math.nan
    return float(stats.friedmanchisquare(*ranks.T).pvalue) if np.ptp(ranks) else 1.0
