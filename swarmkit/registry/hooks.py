"""The hooks that a plugin may implement. Each returns a dict from names to what they stand for."""

from typing import Any

import pluggy

hookimpl = pluggy.HookimplMarker("swarmkit")
hookspec = pluggy.HookspecMarker("swarmkit")

HOOKS = {
    "optimizer": "swarmkit_optimizers",
    "objective": "swarmkit_objectives",
    "metric": "swarmkit_metrics",
    "handler": "swarmkit_handlers",
    "index": "swarmkit_indices",
    "operator": "swarmkit_operators",
}


@hookspec
def swarmkit_optimizers() -> Any:
    """Optimizer classes, configured optimizers, or recipes as strings."""


@hookspec
def swarmkit_objectives() -> Any:
    """ClusterObjective classes or instances."""


@hookspec
def swarmkit_metrics() -> Any:
    """Dissimilarity classes or instances, or functions of two rows."""


@hookspec
def swarmkit_handlers() -> Any:
    """ConstraintHandler classes or instances."""


@hookspec
def swarmkit_indices() -> Any:
    """Index instances."""


@hookspec
def swarmkit_operators() -> Any:
    """Operator classes or instances. `swarmkit.operator` makes one of a function."""
