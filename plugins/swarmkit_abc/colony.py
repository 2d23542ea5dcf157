"""The cycle of the bee colony, in the terms of Zhang, Ouyang and Ning (2010), section 3.1.

food sources θᵢ, and their nectar F(θᵢ)         Colony.population, nectar
employed bees                                   employed_phase
onlookers, who choose by Pᵢ of Eq. (3)          onlooker_phase, onlooker_probabilities
the neighbour θᵢ(c + 1) = θᵢ(c) ± φᵢ(c)         propose_neighbour
keeping the better of the two, by Deb's rules   greedy_selection
abandoning a source after "limit" trials        scout_phase
"""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    Move,
    Stream,
    as_record,
    below,
    change,
    commit_move,
    evaluate,
    forget_moves,
    going,
    inlined,
    leaf,
    other_than,
    uniform,
)
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.neighbours import Neighbours, evaluate_neighbours
from swarmkit.kernels.selection import Pool, beats, copy, roulette
from swarmkit.kernels.variation import clip


@attrs.define
class Counters:
    cycles: int = 0
    unused: int = 0  # of the random sources


class Colony(NamedTuple):
    population: Pool  # the food sources
    failures: Integers  # each source's trials since it last improved
    random_sources: Floats  # drawn in advance, for the scouts
    counters: Counters

    @staticmethod
    def of(sources: Population) -> "Colony":
        failures, none = np.zeros(len(sources), np.int64), sources.x[:0].copy()
        return Colony(Pool.of(sources), failures, none, as_record(Counters()))

    def with_random_sources(self, x: Floats) -> "Colony":
        self.counters.unused = len(x)
        return self._replace(random_sources=x)


class Settings(NamedTuple):
    limit: int
    modification_rate: float
    scout_period: int  # in cycles
    constrained: bool


class Workspace(NamedTuple):
    lower: Floats
    upper: Floats
    visits: Array  # the bees that fly to each source in a phase
    wheel: Floats
    neighbours: Neighbours


def forage(run: Run[Colony], settings: Settings) -> bool:
    """Run cycles until the run must pause or, which gives True, a scout needs random sources."""
    count, space = len(run.state.failures), run.space

    def workspace() -> Workspace:
        scratch = np.empty(count, np.int64), np.empty(count), Neighbours.empty(count, space.size)
        return Workspace(space.lower, space.upper, *scratch)

    work = run.cached("workspace", workspace)
    return bool(run.call(cycles, run.state, settings, work, slots=count))


@leaf
def cycles(evaluator: Evaluator, colony: Colony, settings: Settings, work: Workspace) -> bool:
    counters = colony.counters
    while going(evaluator):
        if counters.cycles % settings.scout_period == 0 and not scout_phase(
            evaluator, colony, settings.limit
        ):
            return True
        employed_phase(evaluator, colony, settings, work)
        onlooker_phase(evaluator, colony, settings, work)
        counters.cycles += 1
    return False


@inlined
def employed_phase(
    evaluator: Evaluator, colony: Colony, settings: Settings, work: Workspace
) -> None:
    """One bee tries a neighbour of each source."""
    for source in range(len(work.visits)):
        work.visits[source] = 1
    visit_sources(evaluator, colony, settings, work)


@inlined
def onlooker_phase(
    evaluator: Evaluator, colony: Colony, settings: Settings, work: Workspace
) -> None:
    """As many bees again each choose a source by its nectar, and try a neighbour of it."""
    onlooker_probabilities(colony.population, settings.constrained, work.wheel)
    for source in range(len(work.visits)):
        work.visits[source] = 0
    for _ in range(len(work.visits)):
        work.visits[natural(roulette(evaluator.rng, work.wheel))] += 1
    visit_sources(evaluator, colony, settings, work)


@inlined
def scout_phase(evaluator: Evaluator, colony: Colony, limit: int) -> bool:
    """The source with the most failures, if they exceed the limit, gives way to a random one.

    False if there is no random source left for that.
    """
    (x, values, violations), failures, random_sources, counters = colony
    worst = 0
    for source in range(len(failures)):
        if failures[source] > failures[worst]:
            worst = source
    if failures[worst] <= limit:
        return True
    if counters.unused == 0:
        return False
    counters.unused -= 1
    copy(random_sources[counters.unused], x[worst])
    forget_moves(evaluator, worst)
    values[worst], violations[worst] = evaluate(evaluator, x[worst])
    failures[worst] = 0
    return True


@inlined
def nectar(value: float) -> float:
    """F = 1 / (1 + f) for a value f ≥ 0, and 1 + |f| below 0 (Karaboga and Basturk 2007)."""
    return 1 / (1 + value) if value >= 0 else 1 - max(value, -1e300)


@inlined
def onlooker_probabilities(sources: Pool, constrained: bool, wheel: Floats) -> None:
    """Eq. (3), Pᵢ = F(θᵢ) / Σ F(θₖ), as the running totals of a roulette wheel.

    With violations V, it is Karaboga and Akay's (2011) rule: Pᵢ ∝ 1 + F(θᵢ) / Σ F(θₖ) for a
    feasible source, and Pᵢ ∝ 1 − Vᵢ / Σ Vₖ for any other.
    """
    all_nectar = all_violations = running = 0.0
    for source, violation in enumerate(sources.violations):
        wheel[source] = nectar(sources.values[source])
        all_nectar += wheel[source]
        all_violations += violation if violation < math.inf else 0.0
    for source, violation in enumerate(sources.violations):
        share = wheel[source] / all_nectar if all_nectar else 1.0
        if constrained or all_violations:
            share = 1 + share if violation == 0 else max(0.0, 1 - violation / all_violations)
        running += share
        wheel[source] = running


@leaf
def visit_sources(
    evaluator: Evaluator, colony: Colony, settings: Settings, work: Workspace
) -> None:
    """Make the `visits` in rounds. A round visits a source at most once, and so is a batch."""
    moves, bees, rounds = work.neighbours.moves, len(work.visits), 0
    for source in range(bees):
        moves[source].slot = source
    bees = _keep_visited(moves[:bees], work.visits, rounds)
    while bees:
        for bee in range(bees):
            propose_neighbour(evaluator.rng, colony.population.x, settings, work, moves[bee])
        evaluate_neighbours(evaluator, colony.population, work.neighbours, bees)
        for bee in range(bees):
            greedy_selection(evaluator, colony, work.neighbours, bee)
        rounds += 1
        bees = _keep_visited(moves[:bees], work.visits, rounds)


@inlined
def _keep_visited(moves: Array, visits: Integers, rounds: int) -> int:
    """Put first the sources that have more visits than `rounds`, and count them."""
    kept = 0
    for bee in range(len(moves)):
        source = natural(moves[bee].slot)
        moves[kept].slot = source
        kept += visits[source] > rounds
    return kept


@inlined
def propose_neighbour(
    rng: Stream, sources: Floats, settings: Settings, work: Workspace, move: Move
) -> None:
    """θᵢⱼ + φ(θᵢⱼ − θₖⱼ), for another source k, φ uniform in [−1, 1], and one random variable j.

    Each further variable changes likewise with the probability MR.
    """
    own, partner = (
        sources[natural(move.slot)],
        sources[natural(other_than(rng, len(sources), move.slot))],
    )
    phi, first, move.count = 2 * uniform(rng) - 1, natural(below(rng, len(own))), 0
    change(move, first, _step(own, partner, phi, first, work))
    if settings.modification_rate:
        for j in range(len(own)):
            if j != first and uniform(rng) < settings.modification_rate:
                change(move, j, _step(own, partner, phi, j, work))


@inlined
def _step(own: Floats, partner: Floats, phi: float, j: int, work: Workspace) -> float:
    return clip(own[j] + phi * (own[j] - partner[j]), work.lower[j], work.upper[j])


@inlined
def greedy_selection(
    evaluator: Evaluator, colony: Colony, neighbours: Neighbours, bee: int
) -> None:
    """The neighbour replaces its source if it is better. Otherwise that counts as a failure."""
    sources, move, outcomes = colony.population, neighbours.moves[bee], neighbours.outcomes
    source = natural(move.slot)
    if beats(evaluator, outcomes, bee, sources, source):
        commit_move(evaluator, sources.x[source], move)
        sources.values[source] = outcomes.values[bee]
        sources.violations[source] = outcomes.violations[bee]
        colony.failures[source] = 0
    else:
        colony.failures[source] += 1
