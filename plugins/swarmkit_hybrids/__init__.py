"""Combinators: optimizers that are made of other optimizers."""

from typing import Any

import swarmkit
from swarmkit_hybrids.decompose import Decompose
from swarmkit_hybrids.log_scale import LogScale
from swarmkit_hybrids.memetic import Memetic
from swarmkit_hybrids.sequences import Chain, Restarts
from swarmkit_hybrids.teams import Islands, Portfolio


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {
        "chain": Chain,
        "restarts": Restarts,
        "portfolio": Portfolio,
        "memetic": Memetic,
        "islands": Islands,
        "decompose": Decompose,
        "log_scale": LogScale,
    }
