from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarmkit
from swarmkit import Choice, Integer, Real

SPACE = {
    "rate": Real(1e-5, 1, log=True),
    "depth": Integer(1, 12),
    "kind": Choice(["a", None, [3]]),
    "share": (0, 1),
}


def loss(x):
    numbers = (np.log10(x["rate"]) + 3) ** 2 + (x["depth"] - 7) ** 2 / 9 + (x["share"] - 0.25) ** 2
    return numbers + (x["kind"] is not None)


def tune(f=loss, optimizer="de", budget=300, space=SPACE, **options):
    return swarmkit.minimize(f, space, optimizer, seed=0, max_evaluations=budget, **options)


@pytest.mark.parametrize("optimizer", ["auto", "de", "cma_es", "ga", "sa", "ts", "pso", "abc"])
def test_every_call_and_the_result_are_dicts_of_plain_values(optimizer):
    seen = []
    result = tune(lambda x: seen.append(x) or loss(x), optimizer, 1500)
    assert {(type(x["rate"]), type(x["depth"]), type(x["share"])) for x in seen} == {
        (float, int, float)
    }
    assert all(1e-5 <= x["rate"] <= 1 and 1 <= x["depth"] <= 12 for x in seen)
    assert (result.x["depth"], result.x["kind"]) == (7, None)
    assert result.x["rate"] == pytest.approx(1e-3, rel=0.5)
    assert result.value == loss(result.x)


@pytest.mark.parametrize("optimizer", ["sa", "ts", "ga"])
def test_the_options_beside_the_best_are_tried_no_more_than_the_far_ones(optimizer):
    tried = Counter()

    def f(x):
        tried[x["c"]] += 1
        return (x["c"] != 10) + x["r"] ** 2

    tune(f, optimizer, 6000, {"c": Choice(range(21)), "r": (-1, 1)})
    assert tried[9] + tried[11] < 2 * (tried[2] + tried[18]) + 20


def test_a_start_constraints_batches_and_workers_all_take_names():
    start = {"rate": 3e-4, "depth": 3, "kind": [3], "share": 0.5}
    assert tune(x0=start, budget=1).x == start
    options = {"inequalities": lambda x: x["depth"] - 5, "budget": 600}
    plain = tune(**options)
    assert plain.x["depth"] == 5

    def by_columns(x):
        return [loss(dict(zip(x, row, strict=True))) for row in zip(*x.values(), strict=True)]

    assert tune(by_columns, vectorized=True, **options).x == plain.x
    with ThreadPoolExecutor(2) as pool:
        assert tune(workers=pool, **options).x == plain.x


def test_an_option_may_be_an_array():
    space = {"weights": Choice([np.zeros(2), np.ones(2)])}
    result = tune(lambda x: x["weights"].sum(), space=space, x0={"weights": np.ones(2)}, budget=1)
    assert result.value == 2


def test_a_session_asks_with_dicts_and_goes_on_from_its_journal(tmp_path):
    options = {"seed": 0, "max_evaluations": 300, "journal": tmp_path / "journal"}
    session = swarmkit.Session(SPACE, "de", **options)
    session.tell([loss(x) for x in session.ask()])
    session = swarmkit.Session(SPACE, "de", **options)
    for batch in session:
        session.tell([loss(x) for x in batch])
    assert session.result().x == tune().x


def test_a_checkpoint_knows_the_names_and_options(tmp_path):
    path = tmp_path / "run"
    assert tune(checkpoint=path).x == tune(checkpoint=path).x == tune().x
    assert swarmkit.read_checkpoint(path).variables == tune().x
    with pytest.raises(ValueError, match="the variables"):
        tune(space=SPACE | {"kind": Choice(["b", None, [3]])}, checkpoint=path)


def test_a_study_takes_named_variables(tmp_path):
    options = {"runs": 2, "max_evaluations": 100, "workers": 1, "progress": False}
    study = swarmkit.compare({"model": (loss, SPACE)}, ["de", "ga"], **options)
    assert [run.evaluations for run in study.runs] == [100] * 4


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Real(0, 1, log=True), "above 0"),
        (lambda: Real(2, 1), "the lower first"),
        (lambda: Integer(0.5, 3), "whole numbers"),
        (lambda: Choice([]), "at least one"),
        (lambda: Choice("abc"), "list of options"),
        (lambda: tune(space={"kind": ["a", "b"]}), "'kind' must be a Real, an Integer, a Choice"),
        (lambda: tune(space={"a": (1, np.inf)}), "variable 'a': bounds must be finite"),
        (lambda: tune(x0={"rate": 0.1}), "'depth': its value is missing"),
        (lambda: tune(x0={"rat": 0.1}), "Did you mean 'rate'"),
        (lambda: tune(x0={"rate": 2}), "'rate': 2 is not a number from"),
        (lambda: tune(x0=[0, 1, 0, 0]), "as a dict"),
    ],
)
def test_bad_variables_are_refused_by_name(build, message):
    with pytest.raises((TypeError, ValueError), match=message):
        build()


def test_a_solution_that_a_study_kept_is_decoded():
    variables = {"rate": swarmkit.Real(1e-3, 1, log=True), "kind": swarmkit.Choice(["a", "bb"])}
    problems = {"named": (lambda x: x["rate"] + len(x["kind"]), variables)}
    run = swarmkit.compare(problems, ["de"], runs=1, max_evaluations=100, workers=1).runs[0]
    best = swarmkit.Variables(variables).decode(run.x)
    assert best["rate"] + len(best["kind"]) == pytest.approx(run.value)
