"""The Markov chain of simulated annealing: propose a move, accept it or not, and cool."""

import math
from typing import TYPE_CHECKING, NamedTuple

import attrs
import numpy as np

from swarmkit import Neighbourhood, Population, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    Move,
    OperatorTable,
    Stream,
    as_record,
    below,
    commit_move,
    draw_operator,
    evaluate_move,
    going,
    inlined,
    leaf,
    progress,
    propose,
    uniform,
)
from swarmkit.kernels.acceptance import metropolis, rise
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.neighbours import Neighbours, evaluate_neighbours
from swarmkit.kernels.repair import repaired, with_repair
from swarmkit.kernels.selection import Pool
from swarmkit_sa.learning import Experience, count_trial, next_due, postpone, reweigh
from swarmkit_sa.penalty import Penalty, adapt, penalised

if TYPE_CHECKING:
    from swarmkit_sa import Annealing

# Chosen by trial on the functions and clusterings of benchmarks/against_pygmo.py and baselines.py.
_SAMPLES = 100  # values of |ΔE| that are measured at temperature 0; their geometric mean is typical
_TRIALS = 32  # in a stage, at one temperature
_MOST_IDLE_STAGES = 16  # in a row that meet no new point, after which the chain restarts
_RETURN_TO_BEST = 0.75  # the progress at which the chain goes on from the best so far
_QUENCH = 0.3  # the last share of an adaptive run, in which the temperature goes to 0
_CORRECTION_RATE = 0.5  # of the temperature's logarithm, for a whole excess share of uphill moves
_JOINT_SHARE = 0.5  # of the moves, under constraints
_FIRST_SCALE, _FINEST_SCALE = 0.1, 1e-7
_GROWTH, _DECAY = 1.21, 1 / 1.1  # a step size is at rest where one move in three is accepted


@attrs.define
class Counters:
    position: int = 0  # among the free variables
    samples: int = 0
    sum_of_logs: float = 0.0  # of the sampled |ΔE|
    returned_to_best: bool = False
    idle_stages: int = 0
    uphill_moves: int = 0  # accepted at the present temperature
    log_correction: float = 0.0  # of the temperature; at most 0


class Chain(NamedTuple):
    population: Pool  # the current solution alone
    scales: Floats  # each variable's step size, as a share of its range; none in a discrete space
    experience: Experience
    penalty: Penalty
    counters: Counters


class Schedule(NamedTuple):
    acceptance: float
    cooling: float
    uphill: float
    is_adaptive: bool


class Proposals(NamedTuple):
    neighbourhoods: Array  # the steps come first
    step_count: int
    free: Integers  # the variables that are not fixed
    neighbours: Neighbours  # as many as a batch holds
    origins: Integers  # for each of them, its neighbourhood and its number in `Experience`


def anneal(run: Run[Chain], method: "Annealing", schedule: Schedule) -> None:
    """Anneal until the run must pause, or the chain goes on from another solution."""
    neighbourhoods, _, proposals = run.cached(
        "proposals", lambda: _proposals(run, method, schedule.is_adaptive)
    )
    if run.state is None:
        run.state = _start(run, method, neighbourhoods if schedule.is_adaptive else [], proposals)
    if run.call(_anneal, run.state, schedule, proposals, slots=1):
        assert run.incumbent
        method.receive(run, Population.of(run.incumbent))
    elif run.state.counters.idle_stages == _MOST_IDLE_STAGES:
        run.state.counters.idle_stages = 0
        method.replace(run, 0, _random_solution(run, method))


def _proposals(
    run: Run[Chain], method: "Annealing", is_adaptive: bool
) -> tuple[list[Neighbourhood], OperatorTable, Proposals]:
    space, leaps = run.space, method.leaps
    steps = method.given_moves(space, run.rng) or space.steps()
    jumps = () if method.move else space.jumps()
    is_joint = not method.move and (run.problem.constrained or is_adaptive)
    joint = space.constrained_steps() if is_joint else ()
    weights = [(1 - leaps if jumps else 1) / len(steps)] * len(steps)
    weights += [leaps / jump.cost for jump in jumps]
    weights += [_JOINT_SHARE / (1 - _JOINT_SHARE) * sum(weights) / len(joint) for _ in joint]
    every = [*steps, *jumps, *joint]
    if repair := method.repair_move(space, run.rng):
        every = [with_repair(each, repair, space.size) for each in every]
    table, free = OperatorTable(every, weights), space.free_indices
    scratch = Neighbours.empty(method.batch, space.size), np.empty((method.batch, 2), np.int64)
    return every, table, Proposals(table.entries, len(steps), free, *scratch)


def _start(
    run: Run[Chain], method: "Annealing", learnt: list[Neighbourhood], proposals: Proposals
) -> Chain:
    oscillates = bool(learnt) and run.problem.constrained and run.handler.name == "deb"
    return Chain(
        Pool.of(_random_solution(run, method)),
        np.full(run.space.size if run.space.continuous else 0, _FIRST_SCALE),
        Experience.empty(learnt, len(proposals.free), run.rng),
        as_record(Penalty(oscillates)),
        as_record(Counters()),
    )


def _random_solution(run: Run[Chain], method: "Annealing") -> Population:
    return run.evaluate(repaired(run.sample(1), method.repair_move(run.space, run.rng), run.rng))


@leaf
def _anneal(evaluator: Evaluator, chain: Chain, schedule: Schedule, proposals: Proposals) -> bool:
    """True when it is time to return to the best so far."""
    counters, batch = chain.counters, len(proposals.origins)
    while going(evaluator) and counters.idle_stages < _MOST_IDLE_STAGES:
        share, before = progress(evaluator), evaluator.spent
        if share >= _RETURN_TO_BEST and not counters.returned_to_best:
            counters.returned_to_best = True
            return True
        typical = math.exp(counters.sum_of_logs / _SAMPLES) if counters.samples == _SAMPLES else 0.0
        temperature = _temperature(schedule, typical, share)
        if schedule.is_adaptive:
            temperature *= _correction(counters, schedule.uphill * math.sqrt(1 - share))
            reweigh(chain.experience, proposals.neighbourhoods)
            adapt(chain.penalty, typical, share)
        if batch == 1:
            for _ in range(_TRIALS):
                _trial(evaluator, chain, proposals, temperature)
        else:
            for _ in range(0, _TRIALS, batch):
                _parallel_trials(evaluator, chain, proposals, temperature)
        counters.idle_stages = counters.idle_stages + 1 if evaluator.spent == before else 0
    return False


@inlined
def _temperature(schedule: Schedule, typical: float, share: float) -> float:
    """T falls from T₀ to T₀ · cooling, where exp(−ΔE / T₀) = acceptance for the typical |ΔE|."""
    first = typical / -math.log(schedule.acceptance)
    if schedule.is_adaptive:  # 1 / T grows evenly
        return first / (1 + share * (1 / schedule.cooling - 1)) * min(1.0, (1 - share) / _QUENCH)
    return first * math.exp(share * math.log(schedule.cooling))


@inlined
def _correction(counters: Counters, most_uphill: float) -> float:
    """A factor below 1 while too many moves go uphill, as when a penalty inflated the first ΔE."""
    excess = counters.uphill_moves / _TRIALS - most_uphill
    counters.log_correction = min(counters.log_correction - _CORRECTION_RATE * excess, 0.0)
    counters.uphill_moves = 0
    return math.exp(counters.log_correction)


@inlined
def _trial(evaluator: Evaluator, chain: Chain, proposals: Proposals, temperature: float) -> None:
    """Propose the next move, and make it if Metropolis' rule accepts it."""
    (x, values, violations), move = chain.population, proposals.neighbours.moves[0]
    origin = _propose(evaluator.rng, chain, proposals, move)
    if move.count:
        outcome = evaluate_move(evaluator, x[0], values[0], move)
        if _decide(evaluator, chain, proposals, move, origin, outcome, temperature)[0]:
            commit_move(evaluator, x[0], move)
            values[0], violations[0] = outcome


@leaf
def _parallel_trials(
    evaluator: Evaluator, chain: Chain, proposals: Proposals, temperature: float
) -> None:
    """Evaluate a batch of moves from the current solution, and make the best that is accepted."""
    (x, values, violations), neighbours = chain.population, proposals.neighbours
    (moves, outcomes), origins, count = neighbours, proposals.origins, 0
    for _ in range(len(moves)):
        origin = _propose(evaluator.rng, chain, proposals, moves[count])
        origins[count, 0], origins[count, 1] = origin
        count += moves[count].count > 0
    evaluate_neighbours(evaluator, chain.population, neighbours, count)
    best, least = -1, math.inf
    for i in range(count):
        origin = origins[i, 0], origins[i, 1]
        outcome = outcomes.values[i], outcomes.violations[i]
        move = moves[i]
        accepted, delta = _decide(evaluator, chain, proposals, move, origin, outcome, temperature)
        if accepted and delta < least:
            best, least = i, delta
    if best >= 0:
        commit_move(evaluator, x[0], moves[best])
        values[0], violations[0] = outcomes.values[best], outcomes.violations[best]


@inlined
def _propose(rng: Stream, chain: Chain, proposals: Proposals, move: Move) -> tuple[int, int]:
    """Fill in the next move. Gives its neighbourhood, and its number or else −1."""
    which = draw_operator(rng, proposals.neighbourhoods)
    neighbourhood = proposals.neighbourhoods[which]
    if len(chain.experience.due):
        number, place, choice = next_due(chain.experience, which, neighbourhood.choices)
    else:
        number, place = -1, _next_place(chain.counters, len(proposals.free))
        choice = below(rng, neighbourhood.choices) if neighbourhood.choices > 1 else 0
    at, scale = natural(proposals.free[natural(place)]), 0.0
    if len(chain.scales):
        scale = chain.scales[at] if which < proposals.step_count else _FINEST_SCALE ** uniform(rng)
    propose(neighbourhood, rng, chain.population.x[0], at, choice, scale, move)
    return which, number


@inlined
def _decide(
    evaluator: Evaluator,
    chain: Chain,
    proposals: Proposals,
    move: Move,
    origin: tuple[int, int],
    outcome: tuple[float, float],
    temperature: float,
) -> tuple[bool, float]:
    """Metropolis' verdict on a move, and its ΔE. The chain adapts to both."""
    (_, values, violations), scales, experience, penalty, counters = chain
    (which, number), (value, violation) = origin, outcome
    is_step = which < proposals.step_count
    delta = rise(evaluator, value, violation, values[0], violations[0])
    if is_step:
        _sample_delta(counters, value - values[0] if penalty.is_used else delta)
    if penalty.is_used:
        delta = penalised(penalty, delta, value - values[0], violation, violations[0])
    accepted = metropolis(evaluator, delta, temperature)
    if is_step and len(scales):  # Corana's adaptation of the step size
        scales[natural(move.at)] = min(move.scale * (_GROWTH if accepted else _DECAY), 1.0)
    if len(experience.records):
        counters.uphill_moves += accepted and delta > 0
        count_trial(experience, which, delta)
        postpone(experience, number, delta, temperature)
    return accepted, delta


@inlined
def _next_place(counters: Counters, count: int) -> int:
    place = natural(counters.position)
    counters.position = place + 1 if place + 1 < count else 0
    return place


@inlined
def _sample_delta(counters: Counters, delta: float) -> None:
    if counters.samples < _SAMPLES and 0 < abs(delta) < math.inf:
        counters.samples += 1
        counters.sum_of_logs += math.log(abs(delta))
