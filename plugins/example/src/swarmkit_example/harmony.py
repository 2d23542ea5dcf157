"""An optimizer."""

import attrs
import numpy as np

import swarmkit
from swarmkit import parameter


@attrs.frozen
class HarmonySearch(swarmkit.AskTell):
    """Harmony search: take each variable from a remembered solution, adjust it, or draw it anew.

    Geem, Kim and Loganathan (2001), A new heuristic optimization algorithm: harmony search.
    Departures: a whole batch is improvised at once, and the bandwidth shrinks a thousandfold.
    """

    memory: int = parameter(20, "remembered solutions, and the size of a batch", at_least=1)
    recall: float = parameter(0.95, "the chance to use the memory", at_least=0, at_most=1)
    adjust: float = parameter(0.3, "the chance to adjust what is recalled", at_least=0, at_most=1)
    bandwidth: float = parameter(0.1, "the first adjustments, as a share of the range", above=0)

    def ask(self, run: swarmkit.Run) -> swarmkit.Floats:
        fresh = run.sample(self.memory)
        if run.state is None:
            return fresh
        rng, shape = run.rng, fresh.shape
        recalled = np.take_along_axis(run.state.x, rng.integers(self.memory, size=shape), axis=0)
        reach = self.bandwidth * 1e-3**run.progress * (run.space.upper - run.space.lower)
        recalled += (rng.random(shape) < self.adjust) * reach * rng.uniform(-1, 1, shape)
        return np.where(rng.random(shape) < self.recall, recalled, fresh)

    def tell(self, run: swarmkit.Run, batch: swarmkit.Population) -> swarmkit.Population:
        return run.best(batch if run.state is None else run.state + batch, self.memory)
