"""Stored work goes on under a larger budget, and where its search's state cannot be trusted."""

from types import SimpleNamespace

import attrs
import numpy as np
import pytest

import swarmkit
from swarmkit.core import codec

BOUNDS = [(-2, 3)] * 4


def bumpy(x):
    return float(x @ x - np.cos(5 * x).sum())


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work"


@pytest.mark.parametrize("optimizer", ["auto", "de", "sa", "cma_es", "islands(abc, pso)"])
def test_a_finished_checkpoint_goes_on_under_a_larger_budget(optimizer, path):
    asked = []

    def search(budget, **options):
        def f(x):
            asked.append(tuple(x))
            return bumpy(x)

        return swarmkit.minimize(
            f, BOUNDS, optimizer, max_evaluations=budget, checkpoint=path, **options
        )

    first = search(100)
    earlier, asked[:] = set(asked), []
    search(1500, callback=lambda best: best.evaluations > 300)
    longer = search(1500)
    assert longer.value <= first.value
    assert longer.evaluations == 1500 == 100 + len(asked) - 8  # each resume rechecks four points
    assert len(earlier & set(asked)) <= 5
    assert list(longer.history.values[: len(first.history)]) == list(first.history.values)
    assert longer.seed == first.seed
    with pytest.raises(ValueError, match="it has 1500 evaluations"):
        search(100)


def test_so_does_one_under_a_further_target_or_more_seconds(path, tmp_path):
    for target in -5, -0.01:
        options = {"target": target, "seed": 0, "checkpoint": path}
        assert swarmkit.maximize(lambda x: -(x @ x), BOUNDS, "de", **options).value >= target
    first, longer = (
        swarmkit.minimize(bumpy, BOUNDS, "abc", max_seconds=seconds, checkpoint=tmp_path / "timed")
        for seconds in (0.01, 0.5)
    )
    assert longer.evaluations > first.evaluations


def test_so_does_a_clustering(path):
    rows = np.random.default_rng(0).normal(size=(200, 3))
    first, longer = (
        swarmkit.cluster(rows, 8, "pso", max_evaluations=budget, checkpoint=path)
        for budget in (50, 2000)
    )
    assert (longer.evaluations, longer.value < first.value) == (2000, True)


def test_so_does_a_session(path):
    told = []
    for budget in 30, 90, 90:
        session = swarmkit.Session(BOUNDS, "de", max_evaluations=budget, journal=path)
        for x in session:
            told += map(tuple, x)
            session.tell([bumpy(row) for row in x])
    result = session.result()
    assert 85 < len(told) == len(set(told)) <= result.evaluations == 90
    assert result.value == min(bumpy(np.array(x)) for x in told)


@attrs.frozen
class Walker(swarmkit.AskTell):
    def ask(self, run):
        return run.sample(10) if run.state is None else run.state + run.rng.normal(size=(10, 4))

    def tell(self, run, batch):
        return run.best(batch, 1).x


def test_an_edited_optimizer_is_not_handed_the_old_ones_state(path, monkeypatch):
    def search(**options):
        return swarmkit.minimize(
            bumpy, BOUNDS, Walker(), max_evaluations=100, checkpoint=path, **options
        )

    def ask(self, run):
        states.append(run.state)
        return run.sample(10)

    stopped, states = search(callback=lambda best: best.evaluations >= 50), []
    with monkeypatch.context() as patch:
        patch.setattr(Walker, "ask", ask)
        assert search().value <= stopped.value
    assert (states[0], len(states)) == (None, 5)
    with pytest.raises(ValueError, match="the code of the optimizer"):  # its result is the other's
        search()


def test_nor_is_any_search_after_a_change_to_swarmkits_code(path, monkeypatch):
    options = {"max_evaluations": 200, "checkpoint": path}
    stopped = swarmkit.minimize(bumpy, BOUNDS, "de", callback=lambda _: True, **options)
    monkeypatch.setattr("swarmkit.checkpoints.identity._package_digest", lambda _: "edited")
    monkeypatch.setattr("swarmkit.checkpoints.saver.codec", SimpleNamespace(encode=codec.encode))
    result = swarmkit.minimize(bumpy, BOUNDS, "de", **options)
    assert (result.evaluations, result.history[0].value) == (200, stopped.history[0].value)
