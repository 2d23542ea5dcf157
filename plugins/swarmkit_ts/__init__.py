"""Tabu search."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Population, Run, parameter


@attrs.frozen
class TabuSearch(swarmkit.MoveOptimizer):
    """Tabu search: go to the best neighbour, even uphill, but do not undo a recent move.

    Glover (1989). The moves are the space's. On a box, each iteration draws Gaussian neighbours,
    nearer as the run goes on, and a stalled search returns to its best. Elsewhere, it scans the
    neighbours until one improves, and takes the best of all only where none does. On a clustering's
    labels, after Sung and Jin (2000), close rows first move in groups, which are halved at each
    stall. Once its smallest moves stall, a search that had such groups or a starting point ends,
    and any other begins again at random.
    """

    tenure: int | None = parameter(
        None, "iterations for which a return is tabu; by default 10 on a box, else 7", at_least=1
    )
    patience: int = parameter(50, "iterations without a new best that make a stall", at_least=1)
    packing: float = parameter(
        0.25, "on labels, groups for each row at first; 1 packs nothing", above=0, at_most=1
    )
    neighbours: int = parameter(20, "the most neighbours that are evaluated together", at_least=1)
    first_step: float = parameter(0.1, "on a box, the first σ, as a share of it", above=0)
    last_step: float = parameter(1e-5, "on a box, the last σ", above=0)

    def advance(self, run: Run) -> None:
        from swarmkit_ts.levels import search

        search(run, self)

    def members(self, run: Run) -> Population | None:
        return None if run.state is None else run.state.best_so_far()

    def replace(self, run: Run, index: int, newcomer: Population) -> None:
        run.state.restart_at(newcomer)
        run.forget_moves(0)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"ts": TabuSearch}
