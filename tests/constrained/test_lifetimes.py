import gc
import weakref

import numpy as np
import pytest

import swarmkit


@pytest.mark.parametrize("recipe", ["abc", "sa(form=labels)"])
def test_a_run_keeps_the_rules_that_its_kernels_point_to(recipe):
    """Two threads may each fill a cached property, and then only one copy stays on its owner."""
    problem = swarmkit.ClusteringProblem(np.arange(30.0), 3, must_link=[(0, 29)])
    run = swarmkit.start(problem, recipe, seed=0)
    run.advance(200)
    linked_rows = weakref.ref(vars(problem.constraints).pop("rules").linked_rows)
    gc.collect()
    assert linked_rows() is not None
