import numpy as np
import pytest

import swarmkit
from swarmkit.problems.constrained import DESIGNS

INF = np.inf


def order(handler, pairs, progress=0.0, opening=(0.0,)):
    values, violations = np.array(pairs, dtype=float).T
    keys = swarmkit.handler(handler).key(values, violations, progress, np.array(opening))
    return np.lexsort(keys[::-1]).tolist()


def test_a_penalty_ranks_by_value_plus_weighted_violation():
    pairs = [(5, 0), (0, 1), (0, 3), (-INF, INF), (2, 0.25)]
    assert order("penalty(weight=2)", pairs) == [1, 4, 0, 2, 3]
    assert order("penalty(weight=4, power=2)", pairs) == [4, 1, 0, 2, 3]


def test_epsilon_forgives_less_and_less():
    pairs, opening = [(3, 0), (2, 0.9), (1, 3.9), (0, 4.1)], [0, 4, 9, INF, INF]
    handler = "epsilon(quantile=0.5, power=2, until=0.5)"
    assert order(handler, pairs, 0.0, opening) == [2, 1, 0, 3]  # ε = 4
    assert order(handler, pairs, 0.25, opening) == [1, 0, 2, 3]  # ε = 1
    assert order(handler, pairs, 0.5, opening) == [0, 1, 2, 3]


def test_epsilon_forgives_nothing_if_no_first_violation_was_finite():
    assert order("epsilon", [(0, INF), (1, 1), (2, 0)], opening=[INF]) == [2, 1, 0]


@pytest.mark.parametrize("handler", ["deb", "penalty", "epsilon"])
@pytest.mark.parametrize("optimizer", ["de", "cma_es", "abc"])
@pytest.mark.parametrize("name", ["g04", "g06"])
def test_each_handler_leads_to_the_known_optimum(name, optimizer, handler):
    design = DESIGNS[name]
    options = {"handler": handler, "seed": 0, "max_evaluations": 40_000, "target": design.goal}
    result = swarmkit.minimize(optimizer=optimizer, **design.keywords(), **options)
    assert result.stop_reason == "target"


def test_a_weak_penalty_misleads_the_search_but_not_the_result():
    seen = []

    def f(x):
        seen.append(x[0])
        return x[0]

    options = {"inequalities": lambda x: 0.5 - x[0], "handler": "penalty(weight=0.1)", "seed": 0}
    result = swarmkit.minimize(f, [(0, 1)], "de", max_evaluations=200, **options)
    assert np.median(seen) < 0.1
    assert result.value == min(x for x in seen if x >= 0.5)
