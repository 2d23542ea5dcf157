"""An example plugin: each hook gives a dict from names to what they stand for."""

from typing import Any

import swarmkit
from swarmkit_example.harmony import HarmonySearch
from swarmkit_example.measures import Capped, dunn
from swarmkit_example.min_sum import MinSum
from swarmkit_example.oracle import Oracle
from swarmkit_example.subsets import Subsets

__all__ = ["Subsets"]


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"harmony": HarmonySearch, "harmony_kmeans": "chain(harmony, kmeans)"}


@swarmkit.hookimpl
def swarmkit_objectives() -> dict[str, Any]:
    return {"capped": Capped, "min_sum": MinSum}


@swarmkit.hookimpl
def swarmkit_handlers() -> dict[str, Any]:
    return {"oracle": Oracle}


@swarmkit.hookimpl
def swarmkit_indices() -> dict[str, swarmkit.Index]:
    return {"dunn": swarmkit.Index(dunn, higher_is_better=True, pairwise=True)}
