import csv

import moocore
import numpy as np
import pytest

import swarmkit
from swarmkit.problems import pareto


def test_a_study_scores_fronts_on_one_scale_and_resumes(tmp_path):
    negated = swarmkit.FunctionProblem(
        lambda x: -pareto.zdt(1).function(x),
        [(0, 1)] * 4,
        objectives=2,
        vectorized=True,
        maximize=True,
    )
    problems = {"least": pareto.zdt(1, 4), "most": negated}
    methods = {"nsga2": "nsga2(population=20)", "idle": "nsga2(crossover=0, mutation=0)"}
    options = {"runs": 2, "seed": 0, "max_evaluations": 1500, "workers": 1, "progress": False}
    study = swarmkit.compare(problems, methods, output=tmp_path, **options)
    assert study.ranks().tolist() == study.ranks("igd_plus").tolist() == [[1, 2], [1, 2]]
    assert np.array_equal(*study.values())
    best = moocore.filter_dominated(np.concatenate([run.fronts[-1] for run in study.runs[:4]]))
    scaled = (study.runs[3].fronts[-1] - best.min(axis=0)) / np.ptp(best, axis=0)
    assert study.runs[3].value == pytest.approx(moocore.hypervolume(scaled, ref=1.1), rel=0.02)
    assert study.runs[3].curve.values[-1] == study.runs[3].value
    again = swarmkit.compare(problems, methods, output=tmp_path, callback=pytest.fail, **options)
    assert np.array_equal(again.values("igd_plus"), study.values("igd_plus"))
    with (tmp_path / "runs.csv").open(encoding="utf-8-sig") as file:
        written = [float(row["igd_plus"]) for row in csv.DictReader(file)]
    assert written == study.values("igd_plus").ravel().tolist()


PROBLEMS = {
    name: problem
    for family in ("zdt", "dtlz", "wfg", "pareto_designs")
    for name, problem in swarmkit.problems.suite(family).items()
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_standard_problem_is_pymoos(name):
    get_problem, problem = pytest.importorskip("pymoo.problems").get_problem, PROBLEMS[name]
    sizes = {"n_var": problem.space.size, "n_obj": problem.objectives}
    theirs = get_problem(name, **sizes if name.startswith(("dtlz", "wfg")) else {})
    x = problem.space.sample(np.random.default_rng(0), 100)
    values, excesses = theirs.evaluate(x, return_values_of=["F", "G"])
    assert np.allclose(problem.measure(x).values, values)
    assert np.allclose(problem.measure(x).excesses, excesses)


@pytest.mark.parametrize("number", [4, 5, 6, 7])
def test_the_optima_of_wfg_lie_on_its_ellipsoid(number):
    problem = pareto.wfg(number, 3)
    x = problem.space.sample(np.random.default_rng(0), 20)
    x[:, 4:] = 0.35 * problem.space.upper[4:]
    assert np.linalg.norm(problem.function(x) / [2, 4, 6], axis=1) == pytest.approx(1)
