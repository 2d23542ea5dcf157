"""Ant colony optimisation."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import Run, parameter


@attrs.frozen
class AntColony(swarmkit.MultiSpaceOptimizer):
    """Ant colony optimisation: ants build solutions along the trails that good ones have left.

    On a box, ACO_R (Socha and Dorigo 2008): an ant samples about one guide from an archive.
    Departure: it samples along the variables, unless `rotate` turns the axes to follow the archive
    as published; the ants of a round then share them. On labels, Shelokar, Jayaraman and Kulkarni
    (2004): an ant labels each row by a table of pheromone, and the best fifth try a small change
    and lay more. Departures there: each lays the same amount, not 1 / value, so that any objective
    serves; and a trail never fades away altogether. On permutations, the MAX-MIN ant system
    (Stützle and Hoos 2000), guided by the space's `costs` if it has any. Departure: p_best is ½.
    """

    spaces: ClassVar[tuple[str, ...]] = ("box", "labels", "permutation")

    ants: int | None = parameter(
        None, "ants in each round; by default 10 on a box, 50 on labels, else 20", at_least=1
    )
    archive: int = parameter(50, "on a box, K: the solutions kept", at_least=2)
    locality: float = parameter(0.1, "on a box, q: less favours the best guides more", above=0)
    spread: float = parameter(0.85, "on a box, ξ: more converges more slowly", above=0)
    rotate: bool = parameter(False, "on a box, whether the axes follow the archive")
    evaporation: float = parameter(0.1, "off a box, ρ: the share that fades", above=0, at_most=1)
    greed: float = parameter(
        0.0, "on labels, q₀: the chance of taking the strongest trail", at_least=0, at_most=1
    )
    change: float = parameter(
        0.01, "on labels, the share of rows that a small change relabels", at_least=0, at_most=1
    )
    guidance: float = parameter(3.0, "on permutations, β: the power of 1 / cost", at_least=0)
    trails: str | None = parameter(
        None,
        "on permutations, what pheromone lies on; by default successors with costs, else places",
        choices=("successors", "places"),
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space = super().choose_space(problem)
        preferred = problem.space_of()
        return preferred if preferred.kind in self.spaces and not self.form else space

    def advance(self, run: Run) -> None:
        if run.space.continuous:
            from swarmkit_aco.archive import search_box

            ants = self.ants or 10
            search_box(run, self.archive, ants, self.locality, float(self.spread), self.rotate)
        elif isinstance(run.space, swarmkit.Permutation):
            from swarmkit_aco.max_min import search_permutations

            rates = float(self.evaporation), float(self.guidance)
            search_permutations(run, self.ants or 20, *rates, self.trails)
        else:
            from swarmkit_aco.trails import Settings, search_labels

            settings = Settings(float(self.evaporation), float(self.greed), float(self.change))
            search_labels(run, self.ants or 50, settings)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"aco": AntColony}
