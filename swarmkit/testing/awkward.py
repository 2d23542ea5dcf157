"""The awkward cases. Each rule's docstring says how to meet it."""

import math
from collections.abc import Sequence

import numpy as np

from swarmkit import parts
from swarmkit.core import clock, codec
from swarmkit.core.arrays import Floats
from swarmkit.core.configured import REGISTERED_NAMES, Configured, settable_fields
from swarmkit.core.driven import DrivenRun
from swarmkit.core.loop import complete, conclude
from swarmkit.testing import cases
from swarmkit.testing.check import EVALUATIONS, Case, Check, Rule, require
from swarmkit.testing.laws import reports_the_truth

_MOST_EVALUATIONS = 5_000_000  # far beyond any sensible rule for problems this small


def heads_downhill(check: Check) -> None:
    """Prefer lower values: `run.order` and `run.best` put the best first."""
    problem = cases.Recorded(np.sum, [(0, 1)] * 2)
    check.solve(problem)
    typical = np.median(np.sum(problem.calls[len(problem.calls) // 2 :], axis=1))
    require(typical < 1.5, "most of its later candidates are worse than random ones")


def heeds_the_constraints(check: Check) -> None:
    """Rank with `run.order`, `run.best` or `better`, never by values alone. If the method cannot,
    set `honours_constraints = False`."""
    constrained = cases.Recorded(cases.bumpy, cases.BOUNDS, inequalities=lambda x: 2 - x[0])
    free, flat = (cases.Recorded(f, cases.BOUNDS) for f in (cases.bumpy, np.size))
    for problem in (constrained, free, flat):
        check.solve(problem)
    blind = np.array_equal(free.calls, flat.calls)  # as a random search is
    unmoved = np.array_equal(free.calls, constrained.calls)
    require(blind or not unmoved, "it searches the same with a constraint as without")


def fills_every_cluster(check: Check) -> None:
    """Read k from `run.problem.k`, and count an empty cluster as a violation."""
    result = check.solve()
    require(result.feasible, f"{result.violation:.0f} clusters are empty")


def survives_only_nan(check: Check) -> None:
    """Expect whole batches of infinite values: inf − inf and inf / inf are NaN."""
    result = check.solve(max_evaluations=200)
    require(result.stop_reason == "no_usable_value", f"it ended with {result.stop_reason!r}")


class _ObjectiveError(ValueError):
    pass


def lets_errors_through(check: Check) -> None:
    """Catch no exception that the objective raises, least of all KeyboardInterrupt."""
    for error in (_ObjectiveError, KeyboardInterrupt):
        problem = _failing_on_the_seventh_call(error)
        try:
            check.solve(problem)
        except error:
            continue
        require(len(problem.calls) < 7, f"it swallowed the objective's {error.__name__}")


def _failing_on_the_seventh_call(error: type[BaseException]) -> cases.Recorded:
    def formula(x: Floats) -> float:
        if len(problem.calls) == 7:
            raise error
        return cases.bumpy(x)

    problem = cases.Recorded(formula, cases.BOUNDS)
    return problem


def mirrors_a_maximum(check: Check) -> None:
    """Always minimise the values that the run gives you: it has already turned the sign."""
    low = cases.Recorded(cases.bumpy, cases.BOUNDS)
    high = cases.Recorded(lambda x: -cases.bumpy(x), cases.BOUNDS, maximize=True)
    least, most = check.solve(low).value, check.solve(high).value
    require(np.array_equal(low.calls, high.calls), "maximising −f visited other points than f")
    require(most == -least, f"the maximum of −f is {most}, but the minimum of f is {least}")


def uses_its_start(check: Check) -> None:
    """Make the first candidates with `run.sample` or pass them through `run.with_starts`."""
    problem = check.case()
    assert problem.start is not None
    given = problem.objective.evaluate(problem.start.x[np.newaxis])[0]
    found = check.solve().value
    require(found <= given * (1 + 1e-6), f"it ended at {found} from a start worth {given}")


def takes_in_a_migrant(check: Check) -> None:
    """Hybrids call `receive` between steps. If the state's x, values and violations are not the
    live population, or more belongs to a member, override `members`, `replace` or `receive`."""
    donor, run = check.start(seed=1), check.start()
    complete(donor)
    run.advance(EVALUATIONS // 4)
    if not run.stop_reason and donor.incumbent:
        run.receive(donor.incumbent)
        complete(run)
        assert run.incumbent is not None
        require(run.spent <= EVALUATIONS, f"it spent {run.spent} evaluations of {EVALUATIONS}")


def learns_from_a_migrant(check: Check) -> None:
    """A migrant replaces the worst of `members`, which by default are the state's x, values and
    violations. If the population is kept in another way, override `members` or `receive`."""
    # At two moments, since one may fall between two restarts, where nothing is carried over.
    ignored = all(_ignores_a_migrant(check, pause) for pause in (25, 70))
    require(not ignored, "it searches the same with a migrant as without")


def _ignores_a_migrant(check: Check, pause: int) -> bool:
    alone, helped, flat = check.start(), check.start(), check.start(cases.flattened(check.case()))
    for run in (alone, helped, flat):
        run.advance(pause)
    migrant = cases.optimum_of(helped.problem)
    if helped.stop_reason or not migrant.beats(helped.incumbent):
        return False
    helped.receive(migrant)
    before_alone, before_helped = len(_calls(alone)), len(_calls(helped))
    for run in (alone, helped, flat):
        run.advance()
    later = _calls(helped)[before_helped:]
    blind = np.array_equal(_calls(alone), _calls(flat))  # as a random search is
    same = np.array_equal(later, _calls(alone)[before_alone:][: len(later)])
    return same and bool(later) and not blind


def _calls(run: DrivenRun) -> list[Floats]:
    return cases.calls_of(run.problem) or []


def stops_without_a_limit(check: Check) -> None:
    """If `default_evaluations` gives None, call `run.finish()` by a rule that reads no clock."""
    run = check.start(max_evaluations=None)
    run.advance(_MOST_EVALUATIONS)
    require(run.stop_reason, f"it was still going after {run.spent} evaluations")


def stops_on_time(check: Check) -> None:
    """Return after each step or when `going` turns false, and expect no limit on evaluations:
    plan by `run.progress`, not by `run.remaining`."""
    started = clock.now()
    run = check.start(max_evaluations=None, max_seconds=0.02)
    run.advance(seconds=10)
    require(clock.now() - started < 10, "it took over 10 seconds when given 0.02")
    require(math.isfinite(conclude(run, "max_seconds").value), "it gave no usable value")


def stops_at_a_target(check: Check) -> None:
    """Evaluate only through the run, which stops evaluating once the target is met."""
    history = check.solve().history
    halfway = history[len(history) // 2]
    result = check.solve(target=halfway.value + 1e-5 * abs(halfway.value))
    require(result.stop_reason == "target", f"it ended with {result.stop_reason!r}")


def keeps_its_state_small(check: Check) -> None:
    """Keep no log of past candidates in the state. The run already records the history."""
    run, sizes = check.start(max_evaluations=6_000), []
    for pause in (1_000, 6_000):
        run.advance(pause)
        sizes.append(len(codec.encode(run.state)))
    require(sizes[1] < 2 * sizes[0] + 20_000, f"its state grew from {sizes[0]} to {sizes[1]} bytes")


def prints_as_its_recipe(check: Check) -> None:
    """Make the class `@attrs.frozen`, with parameters that are numbers, words or optimizers."""
    if _is_registered(check.optimizer):
        rebuilt = parts.optimizer(str(check.optimizer))
        require(rebuilt == check.optimizer, f"its recipe builds {rebuilt!r}")


def _is_registered(part: object) -> bool:
    if isinstance(part, tuple):
        return all(map(_is_registered, part))
    fields = tuple(getattr(part, field.name) for field in settable_fields(type(part)))
    return not isinstance(part, Configured) or (
        type(part) in REGISTERED_NAMES and _is_registered(fields)
    )


_EITHER = (cases.a_function, cases.clustering, cases.clustering_without_k)
_DEGENERATE = (
    cases.one_variable,
    cases.a_fixed_variable,
    cases.only_fixed_variables,
    cases.a_flat_function,
    cases.a_square_root,
    cases.impossible_constraints,
    cases.nan_on_one_side,
    cases.one_cluster,
    cases.repeated_rows,
    cases.an_empty_cluster_to_start,
)

RULES: list[tuple[Rule, Sequence[Case]]] = [
    (reports_the_truth, _DEGENERATE),
    (heads_downhill, (cases.a_function,)),
    (heeds_the_constraints, (cases.a_constrained_function,)),
    (fills_every_cluster, (cases.clustering,)),
    (survives_only_nan, (cases.nan_everywhere,)),
    (lets_errors_through, (cases.a_function,)),
    (mirrors_a_maximum, (cases.a_function,)),
    (uses_its_start, (cases.the_optimum_to_start, cases.good_centers_to_start)),
    (takes_in_a_migrant, _EITHER),
    (learns_from_a_migrant, (cases.a_function, cases.a_numpy_cost)),
    (stops_without_a_limit, (cases.a_compiled_function, *_EITHER[1:])),
    (stops_on_time, _EITHER),
    (stops_at_a_target, _EITHER),
    (keeps_its_state_small, (cases.a_compiled_function, cases.clustering)),
    (prints_as_its_recipe, _EITHER),
]
