"""A population search whose members are refined by a local one."""

from typing import ClassVar

import attrs

import swarmkit
from swarmkit import DrivenRun, Mark, Population, Problem, Run, Solution, Space, parameter
from swarmkit_hybrids.decompose import Decompose
from swarmkit_hybrids.hybrid import Hybrid, settle_part, share_best
from swarmkit_hybrids.sequences import Chain

_MEMBER_PERIOD = 8  # one refinement in this many goes to a lesser member, the others to children


@attrs.define
class Cycle:
    ends: Mark  # of the current phase
    refining: bool = False
    refinements: int = 0
    member: int | None = None  # the one that is being refined
    settled: list[float] = attrs.Factory(list)  # the values of members that need no refining


@attrs.frozen
class Memetic(Hybrid):
    """Explore with the first optimizer, and refine its members with the second.

    After Moscato (1989), On evolution, search, optimization, genetic algorithms and martial arts.
    The best member that is not yet a local optimum is refined, and the outcome takes its place.
    When all are, the best is crossed with another member and the child is refined. Such
    children gain more than lesser members do, so they get most of the refinements.
    With several objectives the two take turns on the whole front, the second by `decompose`.
    """

    example: ClassVar[str] = "memetic(ga, nelder_mead)"

    share: float = parameter(0.5, "the part of the budget that refines", above=0, below=1)
    rounds: int = parameter(5, "how often it turns from exploring to refining", at_least=1)

    def __attrs_post_init__(self) -> None:
        if len(self.parts) != 2:
            raise ValueError(
                f"{self.name} takes two optimizers, to explore and to refine, as in {self.example}"
            )

    def resolve(self, problem: Problem, budget: swarmkit.Budget) -> swarmkit.Optimizer:
        if problem.objectives == 1:
            return self
        explorer, refiner = self.parts
        try:
            settle_part(refiner, problem)
        except swarmkit.Unsuitable:
            refiner = Decompose((refiner,))
        return Chain((explorer, refiner) * self.rounds, (1 - self.share, self.share) * self.rounds)

    def choose_space(self, problem: Problem) -> Space:
        problem.space_of()  # refuses an open-ended problem, whose members cannot be crossed
        if not settle_part(self.parts[1], problem)[0].iterative:
            raise swarmkit.Unsuitable(f"cannot refine with {self.parts[1]}, which takes no start")
        return super().choose_space(problem)

    def advance(self, run: Run[Cycle]) -> None:
        explorer = run.team.part("explorer", self.parts[0])
        cycle = run.state = run.state or Cycle(run.team.mark((1 - self.share) / self.rounds))
        if not cycle.refining:
            if run.team.drive(explorer, cycle.ends):
                cycle.refining, cycle.ends = True, run.team.mark(self.share / self.rounds)
        elif cycle.member is not None or self._begin_refinement(run, explorer):
            if run.team.drive(refiner := self._refiner(run)):
                _take_back(run, explorer, refiner)
        elif explorer.stop_reason and not run.team.reached(cycle.ends):
            run.finish()
        else:
            cycle.refining, cycle.ends = False, run.team.mark((1 - self.share) / self.rounds)

    def receive(self, run: Run[Cycle], newcomer: Population) -> None:
        if run.state and run.state.member is None:
            share_best(run, run.team.part("explorer", self.parts[0]), run.incumbent)

    def _refiner(self, run: Run[Cycle]) -> DrivenRun:
        """It may spend a whole round's share, so that no refinement is cut short needlessly."""
        share = min(1.0, self.share / self.rounds / max(1 - run.progress, 1e-9))
        return run.team.part(f"refiner {run.state.refinements}", self.parts[1], share)

    def _begin_refinement(self, run: Run[Cycle], explorer: DrivenRun) -> bool:
        cycle = run.state
        if run.team.reached(cycle.ends) or explorer.incumbent is None:
            return False
        pool, kind = _pool(explorer)
        order, values = explorer.order(pool).tolist(), pool.values.tolist()
        settled = set(cycle.settled).intersection(values)
        cycle.settled = sorted(settled)
        unrefined = [place for place in order if values[place] not in settled]
        breeds = len(pool) > 1 and not explorer.stop_reason
        if unrefined and (
            not breeds or unrefined[0] == order[0] or cycle.refinements % _MEMBER_PERIOD == 0
        ):
            cycle.member, x = unrefined[0], pool.x[unrefined[0]]
        elif breeds:
            partner = order[run.rng.integers(1, len(pool))]
            cycle.member = order[0]
            x = explorer.space.child(run.rng, pool.x[order[0]], pool.x[partner])
        else:
            return False
        run.team.hand(self._refiner(run), Solution.unevaluated(x, kind))
        return True


def _pool(explorer: DrivenRun) -> tuple[Population, str]:
    """The explorer's members, or just its best if it shows none, and their kind of space."""
    members, best = explorer.optimizer.members(explorer), explorer.incumbent
    if members is not None:
        return members, explorer.space.kind
    assert best is not None
    return Population.of(best), best.kind


def _take_back(run: Run[Cycle], explorer: DrivenRun, refiner: DrivenRun) -> None:
    """Put a refinement's outcome in its member's place, if it is better."""
    cycle, outcome = run.state, refiner.incumbent
    pool, kind = _pool(explorer)
    place = cycle.member
    assert place is not None
    member = pool.member(place, kind)
    if outcome and outcome.beats(member):
        has_members = explorer.optimizer.members(explorer) is not None
        run.team.hand(explorer, outcome, place if has_members else None)
        pool, _ = _pool(explorer)
    value = float(pool.values[place])
    if refiner.stop_reason in ("converged", "plateau") or value == member.value:
        cycle.settled.append(value)
    run.team.drop(f"refiner {cycle.refinements}")
    cycle.refinements, cycle.member = cycle.refinements + 1, None
