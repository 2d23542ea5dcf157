"""The iteration: kick the tour, descend, and keep the outcome or go back."""

from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Stream,
    as_record,
    below,
    charge,
    going,
    inlined,
    leaf,
    progress,
    report,
)
from swarmkit.kernels.acceptance import metropolis
from swarmkit.problems import Tour
from swarmkit_lin_kernighan.cycle import Cycle, copy_cycle, reverse, step, write_cities
from swarmkit_lin_kernighan.graph import Graph, nearest_neighbour_tour
from swarmkit_lin_kernighan.moves import Workspace, descend, enqueue

# Chosen by trial on TSPLIB's instances of 200 to 1,002 cities, and on random ones.
_WALK = 20  # steps between two of a kick's cuts
_FIRST_TEMPERATURE = 0.3  # in mean edges; it falls evenly to 0


@attrs.define
class Lengths:
    current: float
    least: float
    has_descended: bool = False


class Search(NamedTuple):
    cycle: Cycle
    lengths: Lengths

    @staticmethod
    def at(first: Population, is_doubled: bool) -> "Search":
        length = float(first.values[0])
        return Search(Cycle.of(first.x[0], is_doubled), as_record(Lengths(length, length)))

    def restarted_at(self, newcomer: Population) -> "Search":
        return Search.at(newcomer, len(self.cycle.nodes) > newcomer.x.shape[1])

    def population(self, cities: int) -> Population:
        write_cities(self.cycle, x := np.empty(cities))
        return Population(x[np.newaxis], np.array([self.lengths.current]), np.zeros(1))


def search(run: Run[Search], candidates: int, depth: int) -> None:
    """Iterate until the run must pause."""
    assert isinstance(run.problem, Tour)
    distances, cities = run.problem.distances, run.space.size
    if cities <= 3:  # there is one tour, and its reverse
        run.evaluate(np.array([np.arange(cities), np.arange(cities)[::-1]], np.float64))
        return run.finish()
    graph = run.cached("graph", lambda: Graph.of(distances, candidates))
    size = len(graph.distances)
    if run.state is None:
        x = run.starts or [nearest_neighbour_tour(distances, run.rng.integers(cities))]
        run.state, run.starts = Search.at(run.best(run.evaluate(np.array(x)), 1), size > cities), []
    trial, work = Cycle(*np.array(run.state.cycle)), Workspace.empty(size, depth)
    run.call(_iterate, run.state, graph, trial, work, distances, np.empty(cities))


@leaf
def _iterate(
    evaluator: Evaluator,
    state: Search,
    graph: Graph,
    trial: Cycle,
    work: Workspace,
    distances: Floats,
    x: Floats,
) -> None:
    cycle, lengths = state
    while going(evaluator):
        delta = 0.0
        if lengths.has_descended:
            delta = _double_bridge(evaluator.rng, graph, trial, work)
        else:
            for node in trial.nodes:
                enqueue(work, node)
            lengths.has_descended = True
        delta -= descend(graph, trial, work)
        temperature = _FIRST_TEMPERATURE * (1 - progress(evaluator)) * abs(lengths.least) / len(x)
        charge(evaluator, 1)
        if not metropolis(evaluator, delta, temperature):
            copy_cycle(cycle, trial)
            continue
        copy_cycle(trial, cycle)
        lengths.current += delta
        if lengths.current < lengths.least:
            write_cities(cycle, x)
            lengths.current = _length(distances, x)  # free of the rounding of a sum of changes
            lengths.least = min(lengths.least, lengths.current)
            report(evaluator, x, lengths.current, 0.0)


@inlined
def _length(distances: Floats, x: Floats) -> float:
    length = 0.0
    for place in range(len(x)):
        length += distances[int(x[place - 1]), int(x[place])]
    return length


@leaf
def _double_bridge(rng: Stream, graph: Graph, cycle: Cycle, work: Workspace) -> float:
    """Cut four edges that lie near each other, so that paths A B C D become A D C B.

    Gives the change in length.
    """
    a, b, c, d = _four_cuts(rng, graph, cycle)
    after_a, after_b, after_c, after_d = (
        step(cycle, a, 1), step(cycle, b, 1), step(cycle, c, 1), step(cycle, d, 1)
    )  # fmt: skip
    reverse(cycle, a, after_a, d)
    reverse(cycle, a, d, after_c)
    reverse(cycle, d, c, after_b)
    reverse(cycle, c, b, after_a)
    delta = 0.0
    for node, old, new in (
        (a, after_a, after_c), (b, after_b, after_d), (c, after_c, after_a), (d, after_d, after_b)
    ):  # fmt: skip
        delta += graph.distances[node, new] - graph.distances[node, old]
        enqueue(work, node)
        enqueue(work, old)
    return delta


@inlined
def _four_cuts(rng: Stream, graph: Graph, cycle: Cycle) -> tuple[int, int, int, int]:
    """The nodes after which to cut, in the order of the cycle."""
    node, size = below(rng, len(cycle.nodes)), len(cycle.nodes)
    a = b = c = d = size  # places, kept sorted
    while d == size:
        for _ in range(_WALK):
            node = int(graph.candidates[node, below(rng, graph.candidates.shape[1])])
        if abs(step(cycle, node, 1) - node) == graph.cities:  # a city's two nodes stay together
            node = step(cycle, node, 1)
        place = int(cycle.places[node])
        if place in (a, b, c):
            node = below(rng, size) if below(rng, 4) == 0 else node  # the walk may be shut in
        else:
            a, b, c, d = min(a, place), _middle(a, b, place), _middle(b, c, place), max(c, place)
    nodes = cycle.nodes
    return int(nodes[a]), int(nodes[b]), int(nodes[c]), int(nodes[d])


@inlined
def _middle(low: int, high: int, other: int) -> int:
    return min(max(low, other), high)
