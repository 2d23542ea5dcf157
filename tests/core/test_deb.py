import math

import numpy as np
from hypothesis import given, strategies as st

import swarmkit
from swarmkit import kernels
from swarmkit.kernels import better

values = st.sampled_from([-math.inf, -1.0, 0.0, 2.0, math.inf]) | st.floats(allow_nan=False)
violations = st.sampled_from([0.0, 0.0, 1.0, math.inf]) | st.floats(min_value=0)
pairs = st.tuples(values, violations)

RUN = swarmkit.start(swarmkit.FunctionProblem(sum, [(0, 1)]), "abc")


@kernels.leaf
def _compare(evaluator, a, b):
    return better(evaluator, a[0], a[1], b[0], b[1])


def beats(a, b):
    return RUN.call(_compare, a, b)


@given(pairs, pairs)
def test_the_three_rules(a, b):
    if a[1] == b[1] == 0:
        assert beats(a, b) == (a[0] < b[0])
    elif 0 in (a[1], b[1]):
        assert beats(a, b) == (a[1] == 0)
    else:
        assert beats(a, b) == (a[1] < b[1])


@given(pairs, pairs, pairs)
def test_it_is_a_strict_weak_order(a, b, c):
    assert not beats(a, a)
    assert not (beats(a, b) and beats(b, a))
    assert not beats(a, c) or beats(a, b) or beats(b, c)


@given(st.lists(pairs, min_size=1, max_size=12))
def test_ranking_a_population_is_a_stable_sort_by_the_same_rules(members):
    pool = swarmkit.Population(np.zeros((len(members), 1)), *np.array(members).T)
    keys = [(violation, 0 if violation else value) for value, violation in members]
    assert list(RUN.order(pool)) == sorted(range(len(members)), key=keys.__getitem__)
