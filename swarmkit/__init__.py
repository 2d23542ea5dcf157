"""Metaheuristic clustering and optimisation."""

# ruff: noqa: F401

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from swarmkit.images import segment
    from swarmkit.parts import handler, index, indices, objective, optimizer, optimizers, register
    from swarmkit.registry.hooks import hookimpl
    from swarmkit.session import Session
    from swarmkit.studies import compare

# The same names again. Each is imported on first use, so that the command line is ready for Ctrl-C
# before NumPy loads, and Numba, Polars and scikit-learn load only if they are needed.
_EXPORTS = {
    "swarmkit.api": "cluster maximize minimize solve start",
    "swarmkit.checkpoints": "Checkpoint read_checkpoint",
    "swarmkit.clustering.minkowski": "Minkowski",
    "swarmkit.clustering.objective": "ClusterObjective Index",
    "swarmkit.clustering.partitioner": "Partitioner",
    "swarmkit.clustering.problem": "ClusteringProblem",
    "swarmkit.clustering.result": "ClusterResult",
    "swarmkit.core.arrays": "Array Floats",
    "swarmkit.core.budget": "Budget",
    "swarmkit.core.errors": "Interrupted Unsuitable",
    "swarmkit.core.handler": "CompiledHandler ConstraintHandler",
    "swarmkit.core.history": "History",
    "swarmkit.core.memory": "require_memory",
    "swarmkit.core.optimizer": "AskTell Optimizer settle",
    "swarmkit.core.parameters": "parameter",
    "swarmkit.core.population": "Population Solution",
    "swarmkit.core.problem": "Compiled Moves Objective Problem",
    "swarmkit.core.result": "Progress Result",
    "swarmkit.core.run": "Run",
    "swarmkit.core.space": "Box Labels Space",
    "swarmkit.core.team": "Mark",
    "swarmkit.functions.problem": "FunctionProblem",
    "swarmkit.images": "segment",
    "swarmkit.parts": "handler index indices objective optimizer optimizers register",
    "swarmkit.registry.hooks": "hookimpl",
    "swarmkit.session": "Session",
    "swarmkit.studies": "compare",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_MODULES = "files", "kernels", "metrics", "plots", "sklearn", "studies", "testing"

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"swarmkit.{name}")
    if name in _HOMES:
        return globals().setdefault(name, getattr(importlib.import_module(_HOMES[name]), name))
    raise AttributeError(f"module 'swarmkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES, *_HOMES})
