"""Metaheuristic clustering and optimisation."""

import importlib
from typing import Any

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


def __getattr__(name: str) -> Any:
    # These load Numba, Polars or scikit-learn, so they wait until they are asked for.
    if name in ("files", "kernels", "metrics", "plots", "sklearn", "studies", "testing"):
        return importlib.import_module(f"swarmkit.{name}")
    if name == "compare":
        return importlib.import_module("swarmkit.studies").compare
    if name == "segment":
        return importlib.import_module("swarmkit.images").segment
    raise AttributeError(f"module 'swarmkit' has no attribute {name!r}")
