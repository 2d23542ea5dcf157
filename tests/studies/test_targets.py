"""Errors, running times and tests against a control, beside counts made inside the objective."""

import numpy as np
import pytest
from scipy import stats

import swarmkit


def problem_with(optimum, function=lambda x: x @ x + 3, **options):
    problem = swarmkit.FunctionProblem(function, [(-5, 5)] * 3, **options)
    problem.optimum = optimum
    return problem


def study_of(problems, optimizers, **options):
    options = {"runs": 6, "seed": 0, "max_evaluations": 1_500, "workers": 1} | options
    return swarmkit.compare(problems, optimizers, **options)


@pytest.fixture(scope="module")
def study():
    problems = {"known": problem_with(3), "unknown": problem_with(None)}
    return study_of(problems, ["de", "nelder_mead", "ga"])


def calls_of(optimizer, seed):
    values = []

    def recorded(x):
        values.append(x @ x + 3)
        return values[-1]

    swarmkit.solve(problem_with(3, recorded), optimizer, seed=seed, max_evaluations=1_500)
    return np.array(values) - 3


def test_running_times_are_the_first_calls_that_reach_each_target(study):
    targets, times = np.logspace(2, -8, 51), study.running_times()
    for column, optimizer in enumerate(study.optimizers):
        reached = [calls_of(optimizer, seed)[:, np.newaxis] <= targets for seed in study.seeds]
        expected = np.array(
            [np.where(r.any(axis=0), r.argmax(axis=0) + 1, np.inf) for r in reached]
        )
        assert times[0, column].tolist() == expected.tolist()
        successes = np.isfinite(expected[:, -1])
        spent = np.minimum(expected[:, -1], 1_500).sum()
        assert study.success_rates()[0, column] == successes.mean()
        assert study.expected_running_times()[0, column] == pytest.approx(
            spent / successes.sum() if successes.any() else np.inf
        )
        assert study.ecdf([100])[column, 0] == pytest.approx((expected <= 100).mean())
    assert 0 in study.success_rates()[0]
    assert 1 in study.success_rates()[0]
    for measure in times, study.success_rates(), study.expected_running_times():
        assert np.isnan(measure[1]).all()


def test_a_long_history_keeps_its_first_hits():
    problem = swarmkit.FunctionProblem(lambda x: x @ x, [(-5, 5)] * 30)
    problem.optimum = 0
    study = study_of([problem], ["sa"], runs=1, max_evaluations=30_000)
    history = swarmkit.solve(problem, "sa", seed=study.seeds[0], max_evaluations=30_000).history
    assert len(history) > 400
    expected = [history.evaluations[history.values <= t].min() for t in np.logspace(2, -3, 26)]
    assert study.running_times()[0, 0, 0, :26].tolist() == expected


def test_an_error_has_the_problems_direction_and_shows_a_value_beyond_the_optimum():
    problems = {"high": problem_with(9, lambda x: 7 - x @ x, maximize=True), "low": problem_with(4)}
    errors = study_of(problems, ["nelder_mead"], runs=1).values("error")
    assert errors.ravel() == pytest.approx([2, -1])


def test_each_optimizer_is_tested_against_the_control(study):
    values, (row, _) = study.values()[0], study.against("de")
    p = [stats.mannwhitneyu(values[at], values[0]).pvalue for at in (1, 2)]
    assert row[0] is None
    assert [row[1].sign, row[2].sign] == ["+", "−"]
    assert min(row[1].p, row[2].p) == pytest.approx(2 * min(p))  # Holm, over two tests
    latex = study.to_latex("error", control="de")
    assert rf"($-$, p = {row[2].p:.2g})" in latex
    assert r"$\times 10^{-" in latex
    assert "e-" not in latex
    assert r"control & 1 / 0 / 0 & 0 / 0 / 1 \\" in latex
    with pytest.raises(ValueError, match="unknown optimizer of the study 'pso'"):
        study.against("pso")


def test_the_folder_has_every_figure_as_a_file(tmp_path):
    problems = {"../A bowl": problem_with(3)}
    study_of(problems, ["de", "ga"], runs=2, control="ga", output=tmp_path, max_evaluations=200)
    names = {path.name for path in (tmp_path / "figures").iterdir()}
    stems = "ranks", "ecdf", "convergence-1-a-bowl"
    assert names == {f"{stem}.{form}" for stem in stems for form in ("svg", "pdf")}
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") == len(stems)
    latex = (tmp_path / "tables.tex").read_text("utf-8")
    assert "Error against ga" in latex
    assert "Expected running time" in latex


def test_a_run_that_misses_the_optimum_does_not_tie_with_one_that_meets_it():
    steep = problem_with(0, lambda x: 1e12 * (x @ x))
    study = study_of([steep], ["de", "cma_es"], runs=2, max_evaluations=1_700)
    assert study.success_rates().tolist() == [[0, 1]]
    assert study.ranks().tolist() == [[2, 1]]
