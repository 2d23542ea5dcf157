"""Where, how wide and with how many samples each attempt begins."""

import math

from swarmkit import Run
from swarmkit_cma_es import constants
from swarmkit_cma_es.attempt import (
    Attempt,
    Plan,
    evaluations_left,
    free_variables,
)
from swarmkit_cma_es.rates import default_population

_MOST_CELLS, _MOST_GROWTH = 4_000_000, 512  # bound a generation's memory and length


def first_plan(run: Run, population: int | None, step: float) -> Plan:
    n = len(free_variables(run).indices)
    least = default_population(n)
    affordable = int(constants.FIRST_SHARE * evaluations_left(run) / constants.usual_generations(n))
    assert run.incumbent is not None
    return Plan(0, run.incumbent.x, step, population or max(least, min(3 * least, affordable)))


def next_plan(run: Run, last: Attempt, ending: str, widest: float, growth: float) -> Plan:
    """Look closer after a stall; again with more samples after a gain; wider after a failure."""
    assert run.incumbent is not None
    plan, best = last.plan._replace(number=last.plan.number + 1), run.incumbent
    closer = min(plan.step, last.reviews[-1].deviation) / constants.ZOOM if last.reviews else 0.0
    if ending == "stalled" and closer > constants.NARROWEST and best.value < math.inf:
        return plan._replace(x=best.x, step=closer, population=_fitted(run, plan.population))

    failures = 0 if _has_gained(run, last) else plan.failures + 1
    if plan.step == widest and (plan.number == 1 or not failures):  # it has seen every scale
        step = 2 * _deviation_at_choice(last)
    else:
        step = plan.step * (constants.ZOOM if failures else 1)
    afresh = failures >= constants.MOST_FAILURES and step >= widest
    x = run.sample(1)[0] if afresh else best.x
    population = _fitted(run, int(growth * plan.population))
    return Plan(plan.number, x, min(step, widest), population, failures)


def _has_gained(run: Run, attempt: Attempt) -> bool:
    (violation, value), (old_violation, old_value) = run.best_score, attempt.to_beat
    if old_violation:
        return violation < old_violation * (1 - 1e-10)
    return value + 1e-10 * abs(value) < old_value


def _deviation_at_choice(attempt: Attempt) -> float:
    """The deviation when the attempt last had much of its fall ahead."""
    reviews, step = attempt.reviews, attempt.plan.step
    if len(reviews) < 3:
        return step
    bottom = reviews[-1].median
    level = bottom + constants.OPEN_SHARE * (reviews[1].median - bottom)
    deviations = [review.deviation for review in reviews if review.median >= level]
    return max(deviations[-1], constants.NARROWEST) if deviations else step


def _fitted(run: Run, population: int) -> int:
    """The last attempt gets as many samples as can converge. Growth begins anew at a limit."""
    n = len(free_variables(run).indices)
    least, affordable = (
        default_population(n),
        int(evaluations_left(run) / constants.usual_generations(n)),
    )
    most = min(_MOST_GROWTH * least, _MOST_CELLS // run.space.size)
    if population > most:
        return least
    return max(least, min(affordable, most)) if 2 * population > affordable else population
