"""Metaheuristic clustering and optimisation."""

import importlib
from typing import TYPE_CHECKING, Any

from swarmkit.api import cluster, maximize, minimize, solve, start
from swarmkit.checkpoints import Checkpoint, read_checkpoint
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.objective import ClusterObjective, Index
from swarmkit.clustering.partitioner import Partitioner
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.budget import Budget
from swarmkit.core.errors import Interrupted, Unsuitable
from swarmkit.core.handler import CompiledHandler, ConstraintHandler
from swarmkit.core.history import History
from swarmkit.core.memory import require_memory
from swarmkit.core.optimizer import AskTell, Optimizer, settle
from swarmkit.core.parameters import parameter
from swarmkit.core.population import Population, Solution
from swarmkit.core.problem import Compiled, Moves, Objective, Problem
from swarmkit.core.result import Progress, Result
from swarmkit.core.run import Run
from swarmkit.core.space import Box, Labels, Space
from swarmkit.core.team import Mark
from swarmkit.functions.problem import FunctionProblem
from swarmkit.parts import handler, index, indices, objective, optimizer, optimizers, register
from swarmkit.registry.hooks import hookimpl
from swarmkit.session import Session

if TYPE_CHECKING:
    from swarmkit.images import segment
    from swarmkit.studies import compare

__all__ = [
    "Array",
    "AskTell",
    "Box",
    "Budget",
    "Checkpoint",
    "ClusterObjective",
    "ClusterResult",
    "ClusteringProblem",
    "Compiled",
    "CompiledHandler",
    "ConstraintHandler",
    "Floats",
    "FunctionProblem",
    "History",
    "Index",
    "Interrupted",
    "Labels",
    "Mark",
    "Minkowski",
    "Moves",
    "Objective",
    "Optimizer",
    "Partitioner",
    "Population",
    "Problem",
    "Progress",
    "Result",
    "Run",
    "Session",
    "Solution",
    "Space",
    "Unsuitable",
    "cluster",
    "compare",
    "handler",
    "hookimpl",
    "index",
    "indices",
    "maximize",
    "minimize",
    "objective",
    "optimizer",
    "optimizers",
    "parameter",
    "read_checkpoint",
    "register",
    "require_memory",
    "segment",
    "settle",
    "solve",
    "start",
]


# These load Numba, Polars or scikit-learn, so they wait until they are asked for.
_MODULES = "files", "kernels", "metrics", "plots", "sklearn", "studies", "testing"
_HOMES = {"compare": "swarmkit.studies", "segment": "swarmkit.images"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"swarmkit.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'swarmkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES, *_HOMES})
