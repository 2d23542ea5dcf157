import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from swarmkit.studies import Record, Study
from swarmkit.studies.ranking import rank
from swarmkit.studies.statistics import holm


def study_of(values, violations=0.0, maximize=False, names="abcdefgh"):
    values = np.array(values, float)
    violations = np.broadcast_to(violations, values.shape).astype(float)
    problems, optimizers = [f"p{n}" for n in range(len(values))], list(names[: values.shape[1]])
    runs = [
        Record(problems[p], optimizers[o], s, float(value), violation=float(violations[p, o, s]))
        for (p, o, s), value in np.ndenumerate(values)
    ]
    seeds = list(range(values.shape[2]))
    return Study(problems, optimizers, seeds, runs, 0, [maximize] * len(values), {})


@given(st.lists(st.integers(-3, 3), min_size=1))
def test_ranks_agree_with_scipy(costs):
    assert rank(np.array(costs, float)).tolist() == stats.rankdata(costs).tolist()


def test_rounding_ties_and_nan_comes_last():
    costs = np.array([math.nan, 0.1 + 0.2, 0.3, math.inf, math.nan, 1e-30, 1e-20])
    assert rank(costs).tolist() == [6.5, 3.5, 3.5, 5, 6.5, 1, 2]


def test_holm_steps_down():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.6, 0.7])).tolist() == [1, 1]


def test_a_greater_value_ranks_first_when_maximizing():
    assert study_of([[[1], [2]]], maximize=True).ranks().tolist() == [[2, 1]]


def test_an_infeasible_or_failed_run_never_counts_as_a_gain():
    study = study_of([[[5, 5], [1, -9], [1, math.nan]]], [[[0, 0], [0, 3], [0, math.nan]]])
    assert study.ranks().tolist() == [[1, 2.5, 2.5]]
    assert study.to_markdown().splitlines()[2].split(" | ")[2] == r"1.000000 \[1 of 2\] (2.5)"


def test_across_problems_the_tests_are_scipys_on_the_means():
    values = np.random.default_rng(0).normal(size=(12, 3, 4)) + np.array([[0], [0.2], [4]])
    means, verdict = values.mean(axis=2), study_of(values).test()
    ranks = stats.rankdata(means, axis=1)
    assert verdict.friedman_p == pytest.approx(stats.friedmanchisquare(*means.T).pvalue)
    assert [verdict.mean_ranks[name] for name in "abc"] == pytest.approx(ranks.mean(axis=0))
    assert {pair[:2]: pair.p for pair in verdict.pairs if pair.significant} == pytest.approx(
        {("a", "c"): 3 * 2 / 2**12, ("b", "c"): 3 * 2 / 2**12}
    )
    assert [sorted(group) for group in verdict.groups()] == [["a", "b"]]


@pytest.mark.parametrize("problems", [7, 20])
def test_a_pair_with_ties_gets_wilcoxons_p(problems):
    values = np.random.default_rng(1).integers(3, size=(problems, 2, 1))
    gaps = np.sign(values[:, 0, 0] - values[:, 1, 0])
    assert study_of(values).test().pairs[0].p == pytest.approx(stats.wilcoxon(gaps).pvalue)


def test_on_one_problem_the_runs_are_compared():
    values = np.random.default_rng(0).normal(size=(1, 2, 15)) + np.array([[1], [0]])
    verdict = study_of(values).test()
    assert verdict.pairs == [("b", "a", pytest.approx(stats.mannwhitneyu(*values[0]).pvalue), True)]
    assert str(verdict) == "Over 15 runs, b is significantly better than every other optimizer."


@pytest.mark.parametrize(("shape", "needed"), [((1, 2, 3), 4), ((5, 2, 9), 6), ((1, 4, 1), 5)])
def test_too_few_is_said_exactly_when_nothing_could_be_significant(shape, needed):
    def verdict_on(shape):
        return study_of(np.zeros(shape) + np.arange(shape[1])[:, np.newaxis]).test()

    few = verdict_on(shape)
    assert (few.needed, any(pair.significant for pair in few.pairs)) == (needed, False)
    assert f"too few {few.unit}" in str(few)
    enough = verdict_on((needed, *shape[1:]) if shape[0] > 1 else (*shape[:2], needed))
    assert all(pair.significant for pair in enough.pairs)


@pytest.mark.parametrize("shape", [(1, 3, 9), (9, 3, 2)])
def test_equal_optimizers_do_not_differ(shape):
    verdict = study_of(np.ones(shape)).test()
    assert (verdict.friedman_p, verdict.groups()) == (1, [["a", "b", "c"]])
    assert "no two optimizers differ" in str(verdict)


def test_many_optimizers_run_down_a_table():
    lines = study_of(np.arange(5).reshape(1, 5, 1)).to_markdown().splitlines()
    assert (lines[0], lines[-1]) == ("| Value | p0 |", "| e | 4.000000 (5) |")


def test_tables_escape_names():
    study = study_of([[[1, 3], [4, 4]]], names=["a_1|<b>", r"\input{x} 5%"])
    assert study.to_markdown().splitlines() == [
        r"| Value | a\_1\|\<b\> | \\input{x} 5% |",
        "| --- | ---: | ---: |",
        "| p0 | **2.000000 ± 1.4 (1)** | 4.000000 ± 0 (2) |",
    ]
    header, _, row = study.to_latex().splitlines()[2:5]
    assert header == (
        r"Value & a\_1\textbar{}\textless{}b\textgreater{} & \textbackslash{}input\{x\} 5\% \\"
    )
    assert row == r"p0 & \textbf{2.000000 $\pm$ 1.4 (1)} & 4.000000 $\pm$ 0 (2) \\"
