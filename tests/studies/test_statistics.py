import math

import numba
import numpy as np
import pytest
from hypothesis import example, given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import swarmkit
from swarmkit.studies import Record, Study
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


def rank(costs):
    return study_of([costs[:, np.newaxis]]).ranks()[0]


def grids(problems, seeds):
    shapes = st.tuples(problems, st.just(4), seeds)
    return arrays(float, shapes, elements=st.integers(0, 5), fill=st.nothing())


STUDIES = grids(st.integers(2, 12), st.just(1)) | grids(st.just(1), st.integers(2, 12))


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8))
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
def test_a_pair_with_ties_gets_the_sign_tests_p(problems):
    values = np.random.default_rng(1).integers(3, size=(problems, 2, 1))
    gaps = np.sign(values[:, 0, 0] - values[:, 1, 0])
    assert study_of(values).test().pairs[0].p == pytest.approx(
        stats.binomtest((gaps > 0).sum(), np.count_nonzero(gaps)).pvalue
    )


def p_of(first, second, alternative="two-sided"):
    """SciPy's test that the first is less, on two arrays [problem, seed] of which one side is 1."""
    if len(first) == 1:
        return stats.mannwhitneyu(first[0], second[0], alternative=alternative).pvalue
    losses, decided = int((first > second).sum()), int((first != second).sum())
    return stats.binomtest(losses, decided, alternative=alternative).pvalue if decided else 1


@given(STUDIES)
def test_the_direction_agrees_with_the_one_sided_test(values):
    for pair in study_of(values).test().pairs:
        ahead, behind = (values[:, "abcd".index(name)] for name in pair[:2])
        assert not p_of(ahead, behind, "less") > p_of(behind, ahead, "less") + 1e-12


@given(STUDIES)
@example(np.array(17 * [[1, 2, 3, 4]] + 3 * [[4, 1, 2, 3]], float)[..., np.newaxis])
def test_a_pairs_p_ignores_the_other_optimizers(values):
    pairs = study_of(values).test().pairs
    couples = [["abcd".index(name) for name in pair[:2]] for pair in pairs]
    alone = [study_of(values[:, couple]).test().pairs[0].p for couple in couples]
    assert [pair.p for pair in pairs] == pytest.approx(holm(np.array(alone)))


@given(STUDIES, st.floats(-1e12, 1e12), st.floats(1e-100, 1e100))
def test_a_constant_or_a_factor_changes_no_rank(values, constant, factor):
    plain, moved = study_of(values), study_of(factor * (values + constant))
    assert np.array_equal(plain.ranks(), moved.ranks())
    assert plain.test().pairs == moved.test().pairs


def test_the_winner_of_a_pair_may_have_the_worse_mean_rank():
    values = 40 * [[2, 1, 3, 4, 5, 6, 7, 8]] + 6 * [[1, 8, 2, 3, 4, 5, 6, 7]]
    verdict = study_of(np.array(values)[..., np.newaxis]).test()
    assert next(iter(verdict.mean_ranks)) == "a"
    assert verdict.pairs[0][:2] == ("b", "a")
    assert str(verdict) == "Over 46 problems, b is significantly better than every other optimizer."


def test_the_first_in_rank_is_not_praised_without_its_defeat():
    values = 30 * [[2, 1, 3]] + 30 * [[1, 3, 2]] + 30 * [[3, 2, 1]] + [[1, 2, 3]]
    assert str(study_of(np.array(values)[..., np.newaxis]).test()) == (
        "Over 91 problems, a ranks first and is significantly better than c; "
        "it is significantly worse than b."
    )


def test_a_sphere_gives_one_verdict_however_it_is_shifted_or_scaled():
    def sphere(constant, factor):
        return numba.njit(lambda x: factor * (x * x).sum() + constant), [(-5, 5)] * 5

    problems = {"plain": sphere(0.0, 1.0), "up": sphere(1e3, 1.0), "tiny": sphere(0.0, 2.0**-80)}
    optimizers = ["pso", "abc", "de", "cma_es", "ga"]
    study = swarmkit.compare(problems, optimizers, runs=8, seed=0, workers=1)
    assert study.ranks().tolist() == [[2.5, 2.5, 2.5, 2.5, 5]] * 3
    assert len({str(study.test(problem=name)) for name in problems}) == 1


def test_cells_of_different_ranks_differ_in_their_digits():
    row = study_of([[[35.9], [35.9000003], [35.9000003], [36]]]).to_markdown().splitlines()[2]
    assert (
        row == "| p0 | **35.9000000 (1)** | 35.9000003 (2.5) | 35.9000003 (2.5) | 36.0000000 (4) |"
    )


def test_on_one_problem_the_runs_are_compared():
    values = np.random.default_rng(0).normal(size=(1, 2, 15)) + np.array([[1], [0]])
    verdict = study_of(values).test()
    assert verdict.pairs == [("b", "a", pytest.approx(stats.mannwhitneyu(*values[0]).pvalue), True)]
    assert str(verdict) == "Over 15 runs, b is significantly better than a."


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
