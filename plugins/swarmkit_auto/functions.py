"""The recipe for a function, and for any other problem that is not a clustering.

Cheap specialists go first and stop by themselves where they do not suit, which leaves the budget
to the general searches. A stage is a recipe and the most that it may take of what is then left.
Effort is the number of evaluations for each variable.
"""

import swarmkit

Stage = tuple[str, float]

# These and the stages' shares were fitted on BBOB's instances 1 to 5, CEC 2006 and the design
# problems of the benchmarks.
_AMPLE_EFFORT = 10_000  # enough for two population searches; assumed where it is not known
_SWEEP_EFFORT = 20  # with less, a sweep ends before it has made its moves
_POINTS = 200  # on each line of a sweep
_RSM_EFFORT, _MOST_FOR_RSM = 300, 200  # the least effort, and the most variables
_RSM_TRIAL = 0.15  # of what is left, in which `rsm` must beat the descents
_FEW_VARIABLES = 20  # beyond this, further local starts seldom find a better basin
_SURROGATE_EFFORT, _LAST_SURROGATE_EFFORT = 50, 200  # the most that it gets, and where it gets none
_MOST_FOR_SLSQP, _LAST_FOR_SLSQP = 100, 300  # variables, where `local` leaves it, and `auto` does
_SLP_EFFORT = 2  # with less, the budget does not buy one linear program
_MOST_FOR_SLP = 2_000  # variables, whose differences take 250 MB


def recipe(problem: swarmkit.Problem, budget: swarmkit.Budget) -> str:
    space = problem.space
    evaluations = budget.evaluations or _AMPLE_EFFORT * _variables(space)
    if not (share := _log_share(problem)):
        return _chain(_stages(problem, evaluations, budget.limited))
    on_logs = _chain(_stages(problem, share * evaluations, budget.limited))
    others = _stages(problem, (1 - share) * evaluations, budget.limited)
    return _chain([(f"log_scale({on_logs})", share), *others])


def _variables(space: swarmkit.Space) -> int:
    return max(len(space.free_indices), 1)


def _log_share(problem: swarmkit.Problem) -> float:
    """The budget's share for a log scale: from none at two decades to a half at six."""
    if not isinstance(problem, swarmkit.FunctionProblem) or "logarithms" not in problem.encodings():
        return 0.0
    logs = problem.space_of("logarithms")
    decades = (logs.upper - logs.lower)[logs.upper != problem.space.upper].max()
    return min(0.5, (decades - 2) / 8)


def _stages(problem: swarmkit.Problem, evaluations: float, is_limited: bool) -> list[Stage]:
    """The surrogate has all of a small budget, and gives way by degrees to cheaper searches.

    Variables beyond a few earn it no more evaluations, which keeps its own time to seconds.
    """
    effort = evaluations / min(_variables(problem.space), _FEW_VARIABLES)
    share = min(_SURROGATE_EFFORT, (_LAST_SURROGATE_EFFORT - effort) / 2) / effort
    if share <= 0 or not _suits_surrogate(problem):
        return _direct_stages(problem, evaluations, is_limited)
    if share >= 1:
        return [("surrogate", 1.0)]
    return [("surrogate", share), *_direct_stages(problem, (1 - share) * evaluations, is_limited)]


def _direct_stages(problem: swarmkit.Problem, evaluations: float, is_limited: bool) -> list[Stage]:
    space = problem.space
    variables = _variables(space)
    reals, effort = (~space.integral[space.free_indices]).sum(), evaluations / variables
    if problem.constrained and not isinstance(problem, swarmkit.FunctionProblem):
        return [("de", 1.0)]
    least_effort = _SWEEP_EFFORT if problem.noisy or 0 < reals < variables else 1
    if effort <= least_effort and not problem.constrained:
        # Too little for gradients or a sweep. `local` only evaluates a start near the middle.
        return [("local(spread=0.1)", 1e-4), ("cma_es(step=0.05)", 1.0)]
    if problem.noisy:
        return [("cma_es", 1.0)] if problem.constrained else _noisy(effort, variables)
    if problem.constrained:
        stages = _constrained(effort, variables, reals)
    elif reals < variables:
        stages = [_sweep(effort, 12)] if effort >= _SWEEP_EFFORT else []
        stages += [("local(polishes=0)", 0.15), ("de", 0.95)]
    else:
        stages = _continuous(effort, variables)
    if not reals:
        return [stage for stage in stages if not stage[0].startswith("local")]
    # The last stage polishes what has no gradient, with whatever `local` does not need.
    return stages + (
        [("local", 0.9), ("cma_es(step=0.001)", 1.0)] if is_limited else [("local", 1.0)]
    )


def _suits_surrogate(problem: swarmkit.Problem) -> bool:
    """Gradients follow a constraint's edge sooner, do as well in many variables at far less cost,
    and alone can keep to an equality."""
    space = problem.space
    try:
        swarmkit.optimizer("surrogate").choose_space(problem)
    except swarmkit.Unsuitable:
        return False
    is_smooth = not (space.has_integers or problem.noisy)
    has_equalities = isinstance(problem, swarmkit.FunctionProblem) and problem.equalities
    prefers_gradients = problem.constrained or _variables(space) > _FEW_VARIABLES
    return not (has_equalities or (is_smooth and prefers_gradients))


def _continuous(effort: float, variables: int) -> list[Stage]:
    further = 0.55 if variables <= _FEW_VARIABLES else 0.1
    one_descent = min(0.95, 250 / effort)
    sweeps = max(0.01, min(2.5 * _POINTS / effort, 0.6, max(0.35, 120 / effort)))
    trend = min(0.9, max(0.5, 2000 / effort))
    has_trend = _suits_rsm(effort, variables)
    return [
        *_first_descent(effort, variables, max(0.15, one_descent)),
        (f"axes(points={_POINTS}, sweeps=2, separate=True)", sweeps),
        _sweep(effort, 32),
        ("local(starts=1000, polishes=0)", max(further, one_descent)),
        *([(f"rsm(patience={_RSM_TRIAL / trend:.2f})", trend)] if has_trend else []),
        *([("de", 0.4)] if effort >= _AMPLE_EFFORT else []),
        ("cma_es(step=0.05)" if has_trend else "cma_es", 0.98),
    ]


def _first_descent(effort: float, variables: int, share: float) -> list[Stage]:
    """SLSQP learns a curvature that L-BFGS-B cannot, at a cubic cost. It gives way by degrees."""
    first = f"local(spread=0.1, polishes={int(effort >= 1000)})"
    for_slsqp = (_LAST_FOR_SLSQP - variables) / (_LAST_FOR_SLSQP - _MOST_FOR_SLSQP)
    if not 0 < for_slsqp < 1 or share * effort < variables:  # it needs a gradient a variable
        return [(first, share)]
    return [(first, share * (1 - for_slsqp)), ("local(method=slsqp)", share * for_slsqp)]


def _noisy(effort: float, variables: int) -> list[Stage]:
    """CMA-ES gains faster at first. `rsm` goes on gaining once the noise drowns its ranking."""
    if not _suits_rsm(effort, variables):
        return [("cma_es", 1.0)]
    return [("cma_es", _RSM_EFFORT / effort), ("rsm(step=0.05)", 1.0)]


def _suits_rsm(effort: float, variables: int) -> bool:
    return effort > _RSM_EFFORT and variables <= _MOST_FOR_RSM


def _constrained(effort: float, variables: int, reals: int) -> list[Stage]:
    if reals == variables:
        return [("local(starts=50)", min(0.95, max(0.2, 500 / effort))), ("de", 0.95)]
    stages = [("local(starts=50)", 0.1), ("de", 0.95)]
    if variables <= _MOST_FOR_SLP and effort > _SLP_EFFORT:
        stages.insert(0, ("slp", min(0.95, max(0.1, 20 / effort))))
    return stages


def _sweep(effort: float, points: int) -> Stage:
    """One coarse sweep, which may lead out of a basin even where the variables interact."""
    return f"axes(points={points}, sweeps=1)", min(0.4, max(0.01, 2.5 * points / effort))


def _chain(stages: list[Stage]) -> str:
    if len(stages) == 1:
        return stages[0][0]
    left, shares = 100.0, []
    for _, share in stages:
        shares.append(float(f"{left * share:.2g}"))
        left *= 1 - share
    return f"chain({', '.join(part for part, _ in stages)}, shares={shares})"
