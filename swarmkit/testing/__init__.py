"""The contract of an optimizer, as checks that say what to fix."""

from collections.abc import Callable, Sequence
from typing import Any

from swarmkit import parts
from swarmkit.core.problem import Problem
from swarmkit.parts import Recipe
from swarmkit.testing import awkward, cases, fronts, laws
from swarmkit.testing.check import Check, Rule

__all__ = ["Check", "check_optimizer", "checks", "parametrize_with_checks"]

Problems = Sequence[Callable[[], Problem]]


def checks(optimizer: Recipe, problems: Problems = ()) -> list[Check]:
    """The checks that apply to an optimizer: those whose problem it accepts.

    `problems` are functions that each build a Problem of your own, on which to test the laws too.
    """
    method = parts.optimizer(optimizer)
    if not all(map(callable, problems)):
        raise TypeError("problems must be functions that each build a Problem, as in lambda: ...")
    several = [case for case in problems if case().objectives > 1]
    single = [case for case in problems if case not in several]
    found = [
        Check(method, rule, case)
        for rule, its_cases in (*laws.rules(single), *awkward.RULES, *fronts.rules(several))
        for case in its_cases
    ]
    applicable = [check for check in found if check.applies]
    if not applicable and not problems:  # a method that is made for other rows than coordinates
        others = cases.clustering_by_medoids, cases.clustering_by_cosine, cases.sparse_clustering
        return checks(method, others)
    if not applicable:
        raise ValueError(f"{method} accepts none of the test problems; pass some as `problems`")
    return applicable


def check_optimizer(optimizer: Recipe, problems: Problems = ()) -> None:
    """Run all the checks. The AssertionError lists each rule that is broken, with its remedy."""
    failures: dict[Rule, AssertionError] = {}
    for check in checks(optimizer, problems):
        if check.rule not in failures:
            try:
                check()
            except AssertionError as failure:
                if check.rule is laws.runs_at_all:  # the other remedies would only mislead
                    raise
                failures[check.rule] = failure
    if failures:
        first = next(iter(failures.values()))
        raise AssertionError("\n\n".join(map(str, failures.values()))) from first.__cause__


def parametrize_with_checks(*optimizers: Recipe, problems: Problems = ()) -> Any:
    """A pytest decorator that gives a test one `check` at a time, for it to call."""
    import pytest

    every = [check for optimizer in optimizers for check in checks(optimizer, problems)]
    return pytest.mark.parametrize("check", every, ids=str)
