"""The suites' optima, against their sources."""

import pickle

import ioh
import numpy as np
import pytest

import swarmkit
from swarmkit.cli import main
from swarmkit.problems import suite


def test_bbob_has_iohs_values_and_optima_after_a_trip_to_a_worker():
    problems = suite("bbob", variables=3, instances=[2, 7])
    assert len(problems) == 48
    for number in range(1, 25):
        problem = pickle.loads(pickle.dumps(problems[f"f{number} i7 3D"]))
        source = ioh.get_problem(number, 7, 3)
        points = np.array([source.optimum.x, [1, -2, 3]])
        assert problem.objective.evaluate(points) == pytest.approx(
            [problem.optimum, source([1, -2, 3])]
        )


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_the_least_known_sse_is_reached(name):
    problem = suite("clustering")[name]
    result = swarmkit.solve(problem, seed=0, max_evaluations=20_000, target=problem.optimum + 1e-4)
    assert result.value == pytest.approx(problem.optimum, rel=1e-9)


@pytest.mark.parametrize(
    "name", ["constrained", "clustering", "zdt", "dtlz", "wfg", "pareto_designs"]
)
def test_every_problem_of_a_suite_can_be_solved_on_a_worker(name):
    for problem in suite(name).values():
        result = swarmkit.solve(pickle.loads(pickle.dumps(problem)), seed=0, max_evaluations=20)
        assert 1 <= result.evaluations <= 20


def test_a_clustering_suite_is_scored_against_its_classes():
    study = swarmkit.compare("suite:clustering", "kmeans", runs=1, seed=0, workers=1)
    assert study.problems == ["iris", "wine", "digits"]
    assert (study.values("rand") > 0.7).all()
    assert (study.values("error") > -1e-3).all()


def test_the_command_takes_a_suite_with_options(tmp_path, capsys):
    arguments = "--optimizer", "de", "--runs", "1", "--workers", "1", "--max-evaluations", "50"
    suite_of_two = "suite:bbob(variables=2, functions=[1, 8])"
    with pytest.raises(SystemExit, match="0"):
        main(["compare", suite_of_two, "-o", str(tmp_path), *arguments])
    assert "f8 i1 2D" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("suite:bob", "Did you mean 'bbob'"),
        ("suite:bbob(5)", "options go by name"),
        ("suite:bbob(variables=x)", "options go by name"),
        ("suite:bbob(dimension=5)", "unknown option 'dimension'.*variables"),
        ("suite:wfg(variables=9)", "WFG2 needs an even number"),
        ("suite:dtlz(objectives=5, variables=3)", "variables must be at least 5"),
        ("suite:bbob(functions=25)", "functions must be at most 24"),
    ],
)
def test_a_mistake_in_a_suite_is_named(given, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        swarmkit.compare(given, "de")
