"""Whether optimizers differ: Friedman's test, and a test of each pair with Holm's correction."""

import itertools
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np
from scipy import stats

from swarmkit.core.arrays import Floats
from swarmkit.studies.ranking import Costs

ALPHA = 0.05


class Pair(NamedTuple):
    """`p` is Holm-corrected. `ahead` is the side that the test's statistic favours."""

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
        """The maximal intervals of the ranking in which no pair differs significantly."""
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
                f"There are too few {self.unit} to tell: no pair can differ significantly with "
                f"{self.count}. It takes at least {self.needed}."
            )
        over = f"Over {self.count} {self.unit}"
        wins = [pair for pair in self.pairs if pair.significant]
        if not wins:
            return f"{over}, no two optimizers differ significantly."
        [(leader, count)] = Counter(pair.ahead for pair in wins).most_common(1)
        if count == len(self.mean_ranks) - 1:
            others = wins[0].behind if count == 1 else "every other optimizer"
            return f"{over}, {leader} is significantly better than {others}."
        first = next(iter(self.mean_ranks))
        worse = ", ".join(pair.behind for pair in wins if pair.ahead == first)
        better = ", ".join(pair.ahead for pair in wins if pair.behind == first)
        claim = ", but is not significantly better than any other"
        if worse:
            claim = f" and is significantly better than {worse}"
        if better:
            claim += f"; it is significantly worse than {better}"
        return f"{over}, {first} ranks first{claim}."


class PairTest(NamedTuple):
    """A two-sided test that sees two optimizers and no others."""

    name: str
    # From their costs as [block, 2]: p, and whether the first is ahead.
    run: Callable[[Costs], tuple[float, bool]]
    least_p: Callable[[int], float]  # that so many blocks can give


def _sign_test(pair: Costs) -> tuple[float, bool]:
    """Ties are dropped."""
    first = pair.ranks()[:, 0]
    wins, losses = int((first == 1).sum()), int((first == 2).sum())
    return stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0, wins >= losses


def _mann_whitney(pair: Costs) -> tuple[float, bool]:
    first, second = Costs._make(map(np.ravel, pair)).ranks().reshape(-1, 2).T
    u, p = stats.mannwhitneyu(first, second)
    return np.nan_to_num(p, nan=1.0), u <= len(first) ** 2 / 2


# Problems share no scale, so only wins count. A shared seed does not make two runs a pair.
_PAIR_TESTS = {
    "problems": PairTest("the sign test", _sign_test, lambda n: 2 / 2**n),
    "runs": PairTest("the Mann–Whitney test", _mann_whitney, lambda n: 2 / math.comb(2 * n, n)),
}


def verdict(unit: str, names: list[str], costs: Costs) -> Verdict:
    """`costs` is [block, optimizer], where the blocks are of `unit`: "problems" or "runs"."""
    ranks = costs.ranks()
    count, means = len(ranks), ranks.sum(axis=0) / max(len(ranks), 1)
    order = means.argsort(kind="stable").tolist()
    couples = list(itertools.combinations(order, 2))
    pairs = [
        Pair(names[a if leads else b], names[b if leads else a], p, p <= ALPHA)
        for (a, b), (p, leads) in zip(couples, _test_pairs(unit, costs, couples), strict=True)
    ]
    mean_ranks = {names[at]: float(means[at]) for at in order}
    needed, test = blocks_needed(unit, len(couples)), _PAIR_TESTS[unit]
    return Verdict(unit, count, needed, mean_ranks, _friedman(ranks), test.name, pairs)


def blocks_needed(unit: str, tests: int) -> int:
    """The fewest problems or runs with which one of so many tests can be significant."""
    return next(n for n in itertools.count(1) if _PAIR_TESTS[unit].least_p(n) * tests <= ALPHA)


def _test_pairs(
    unit: str, costs: Costs, couples: list[tuple[int, int]]
) -> list[tuple[float, bool]]:
    """For each couple of optimizers, the corrected p and whether the first is ahead."""
    test = _PAIR_TESTS[unit]
    outcomes = [test.run(costs.select(np.s_[:, list(couple)])) for couple in couples]
    # With ties SciPy approximates, and on a few runs can claim less than the exact least p.
    adjusted = holm(np.maximum([p for p, _ in outcomes], test.least_p(len(costs.values))))
    return [(p, leads) for p, (_, leads) in zip(adjusted.tolist(), outcomes, strict=True)]


class Comparison(NamedTuple):
    """`sign` is "+" for significantly better than a control, "−" for worse, and else "="."""

    sign: str
    p: float


def against(control: int, costs: Costs) -> list[Comparison | None]:
    """Each optimizer's runs against the control's, with Holm's correction over those tests.

    `costs` is [run, optimizer].
    """
    couples = [(at, control) for at in range(costs.values.shape[1]) if at != control]
    found = [
        Comparison("=" if p > ALPHA else "+" if leads else "−", p)
        for p, leads in _test_pairs("runs", costs, couples)
    ]
    return [*found[:control], None, *found[control:]]


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment, which SciPy lacks."""
    order = p.argsort()
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)[order.argsort()]


def _friedman(ranks: Floats) -> float:
    if ranks.shape[0] < 2 or ranks.shape[1] < 3:
        return math.nan
    return float(stats.friedmanchisquare(*ranks.T).pvalue) if np.ptp(ranks) else 1.0
