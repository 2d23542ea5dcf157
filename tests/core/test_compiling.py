import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from swarmkit import kernels
from swarmkit.kernels import fill_uniform, normal, other_than, spread, stream, uniform

CALLER = """
from callee import inner
from swarmkit.kernels import leaf

@leaf
def outer():
    return inner()
"""
CALLEE = """
from swarmkit.kernels import leaf

@leaf
def inner():
    return {}
"""


@pytest.mark.slow
def test_a_cached_kernel_is_reused_until_its_callee_in_another_file_changes(tmp_path):
    def outcome():
        script = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path).split()

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    assert (outcome(), outcome()) == ([b"1", b"0"], [b"1", b"1"])
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert outcome() == [b"2", b"0"]


def test_a_cached_kernel_is_reused_until_the_data_that_it_reads_changes(tmp_path, monkeypatch):
    def outcome(number):
        np.save(tmp_path / "data.npy", [number])
        with monkeypatch.context() as patch:
            patch.syspath_prepend(tmp_path)
            patch.chdir(tmp_path)
            outer = importlib.import_module("caller").outer
            found = outer(), len(outer.stats.cache_hits)
        del sys.modules["caller"], sys.modules["callee"]
        return found

    (tmp_path / "caller.py").write_text(CALLER)
    callee = "import numpy\nDATA = numpy.load('data.npy')" + CALLEE.format("DATA[0]")
    (tmp_path / "callee.py").write_text(callee)
    assert [outcome(1), outcome(1), outcome(2)] == [(1, 0), (1, 1), (2, 0)]


@kernels.leaf
def _draw(rng, out):
    for i in range(out.shape[1]):
        out[0, i], out[1, i], out[2, i] = uniform(rng), normal(rng), other_than(rng, 4, 2)


def test_draws_follow_their_distributions():
    draws = np.empty((3, 400_000))
    _draw(stream(0), draws)
    assert stats.kstest(draws[0], "uniform").pvalue > 0.01
    assert stats.kstest(draws[1], "norm").pvalue > 0.01
    assert (abs(draws[1]) > 3.7).mean() == pytest.approx(2 * stats.norm.sf(3.7), rel=0.3)
    assert np.bincount(draws[2].astype(int)) / 400_000 == pytest.approx(
        [1 / 3, 1 / 3, 0, 1 / 3], abs=0.005
    )


def test_vectors_are_filled_with_independent_uniform_draws():
    rng, draws = stream(5), np.empty((4_000, 100))
    for row in draws:
        fill_uniform(rng, row)
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    for first, second in (draws[:, :-1], draws[:, 1:]), (draws[:-1], draws[1:]):
        pairs = np.histogram2d(first.ravel(), second.ravel(), 20, [(0, 1)] * 2)[0]
        assert stats.chisquare(pairs.ravel()).pvalue > 0.001


def test_disabling_numba_gets_a_message():
    call = [sys.executable, "-c", "import swarmkit; swarmkit.minimize(sum, [(0, 1)])"]
    done = subprocess.run(call, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert b"does not support NUMBA_DISABLE_JIT" in done.stderr.splitlines()[-1]


def test_spread_keeps_order_when_nested_and_passes_errors_on():
    products = spread(lambda i: spread(lambda j: i * j, range(5), 3), range(6), 3)
    assert products == np.outer(range(6), range(5)).tolist()
    with pytest.raises(ZeroDivisionError):
        spread(lambda i: 1 / (i - 4), range(9), 3)
