"""One rule, tried on one optimizer and one problem."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit import api
from swarmkit.core.budget import Budget
from swarmkit.core.driven import DrivenRun
from swarmkit.core.errors import Unsuitable
from swarmkit.core.optimizer import Optimizer, settle
from swarmkit.core.problem import Problem
from swarmkit.core.result import Result

EVALUATIONS = 600

Case = Callable[[], Problem]
Rule = Callable[["Check"], None]


class Finding(Exception):
    """What a rule saw that it should not have."""


def require(holds: object, finding: str) -> None:
    if not holds:
        raise Finding(finding)


@attrs.frozen
class Check:
    """Call it to run it. A rule's docstring is the remedy that its failure shows."""

    optimizer: Optimizer
    rule: Rule
    case: Case

    def __str__(self) -> str:
        return f"{self.optimizer}-{self.rule.__name__}-{self._case_name}"

    def __call__(self) -> None:
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                self.rule(self)
        except Finding as finding:
            raise self._failure(str(finding)) from None
        except Exception as error:
            raise self._failure(f"it raised {type(error).__name__}: {error}") from error

    @property
    def applies(self) -> bool:
        problem = self.case()
        try:
            optimizer, _ = settle(self.optimizer, problem, Budget(EVALUATIONS))
        except Unsuitable:
            return False
        return optimizer.iterative or problem.start is None

    def start(self, problem: Problem | None = None, **options: Any) -> DrivenRun:
        return api.start(problem or self.case(), self.optimizer, **_DEFAULTS | options)

    def solve(self, problem: Problem | None = None, **options: Any) -> Result:
        return api.solve(problem or self.case(), self.optimizer, **_DEFAULTS | options)

    @property
    def _case_name(self) -> str:
        return getattr(self.case, "__name__", "problem")

    def _failure(self, finding: str) -> AssertionError:
        remedy = " ".join((inspect.getdoc(self.rule) or "").split())
        return AssertionError(
            f"{self.optimizer} fails {self.rule.__name__} on {self._case_name}: {finding}\n"
            f"To fix: {remedy}"
        )


_DEFAULTS: dict[str, Any] = {"seed": 0, "max_evaluations": EVALUATIONS, "threads": 1}


def require_same(first: Result, second: Result, what: str) -> None:
    """Two results must agree exactly, in all but seconds."""
    pairs: dict[str, tuple[Any, Any]] = {
        "count of evaluations": (first.evaluations, second.evaluations),
        "value": (first.value, second.value),
        "solution": (first.x, second.x),
        "front": (getattr(first, "front", 0), getattr(second, "front", 0)),
        "history": (first.history.evaluations, second.history.evaluations),
        "history's values": (first.history.values, second.history.values),
    }
    for name, (one, other) in pairs.items():
        shown = f" ({one} against {other})" if np.ndim(one) == 0 else ""
        require(np.array_equal(one, other, equal_nan=True), f"{what} changed the {name}{shown}")
