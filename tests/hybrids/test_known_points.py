"""Hybrids whose budget is larger than the number of points that they can reach."""

import numpy as np
import pytest

import swarmkit


class Overcounted(swarmkit.Permutation):
    """Like a plugin's space that knows only an upper bound on its size."""

    @property
    def points(self):
        return 1e6


@pytest.mark.parametrize(
    "recipe",
    [
        "auto",
        "restarts(sa)",
        "restarts(descent)",
        "restarts(chain(ga, descent))",
        "chain(ga, ts)",
        "portfolio(ga, sa)",
        "memetic(ga, descent)",
        "memetic(ga, ts)",
        "islands(sa, ga)",
    ],
)
def test_a_hybrid_ends_when_it_finds_no_new_point(recipe):
    weights = np.arange(4)
    result = swarmkit.minimize(
        lambda order: order @ weights, Overcounted(4), recipe, seed=0, max_evaluations=1000
    )
    assert result.x.tolist() == [3, 2, 1, 0]
    assert result.stop_reason == "converged"
    assert result.evaluations <= 24
