"""`compare`: every optimizer on every problem, once for each seed."""

import contextlib
import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from swarmkit import parts
from swarmkit.api import Recipe, as_budget
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.crew import WorkerDied, as_they_finish, check_workers
from swarmkit.core.errors import unknown
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import check
from swarmkit.studies.cases import Case, as_cases, as_optimizers
from swarmkit.studies.records import Key, Record
from swarmkit.studies.study import Study
from swarmkit.studies.trials import Trials

DEFAULT_INDICES = ("rand", "jaccard", "beta", "s_dbw")
DEFAULT_EVALUATIONS = 20_000
MOST_RUNS = 1_000_000


def compare(
    problems: Any,
    optimizers: Sequence[Recipe] | Mapping[str, Recipe],
    *,
    runs: int = 10,
    seed: int | None = None,
    k: int | None = None,
    objective: Any = "sse",
    max_evaluations: int | None = None,
    max_seconds: float | None = None,
    equal_budgets: bool = True,
    handler: str | ConstraintHandler = "deb",
    indices: Sequence[str] = DEFAULT_INDICES,
    output: str | os.PathLike[str] | None = None,
    workers: Any = None,
    progress: bool = True,
    callback: Callable[[Record], Any] | None = None,
) -> Study:
    """Run each optimizer on each problem `runs` times, at equal budgets and with the same seeds.

    `problems` is a list, or a dict by name, of files, arrays, (function, bounds) pairs, Problems
    or Cases; `k` and `objective` apply to the files and arrays. With no limit a run gets 20,000
    evaluations, or stops by its optimizer's own rule if not `equal_budgets`.

    `output` is a folder for the runs and the report; the same call resumes from it. `workers` is
    a number of processes (by default one a core), a Dask client, or a scheduler's address.
    `callback` gets each Record as it comes.
    """
    check("runs", runs, "int", at_least=1, at_most=MOST_RUNS)
    if seed is not None:
        check("seed", seed, "int", at_least=0)
    check_workers(workers)
    budget = as_budget(max_evaluations, max_seconds, None, maximize=False)
    methods, ordering = as_optimizers(optimizers), parts.handler(handler)
    plan = {}
    for name, case in as_cases(problems, k, objective).items():
        evaluations = budget.evaluations
        if equal_budgets and not budget.limited:
            problem = case.problem
            evaluations = min(DEFAULT_EVALUATIONS, problem.default_evaluations(problem.space))
        options = {
            "max_evaluations": evaluations,
            "max_seconds": budget.seconds,
            "handler": ordering,
        }
        plan[name] = _trials(name, case, methods, indices, options)
    return _carry_out(plan, runs, seed, output, workers, progress, callback)


def _trials(
    name: str,
    case: Case,
    optimizers: dict[str, Optimizer],
    index_names: Sequence[str],
    options: dict[str, Any],
) -> Trials:
    for stranger in case.recipes.keys() - optimizers.keys():
        raise ValueError(f"{name}: {unknown('optimizer of the study', stranger, optimizers)}")
    own = {label: parts.optimizer(recipe) for label, recipe in case.recipes.items()}
    named = [index_names] if isinstance(index_names, str) else index_names
    indices = {
        label: index
        for label, index in zip(named, map(parts.index, named), strict=True)
        if isinstance(case.problem, ClusteringProblem)
        and (case.truth is not None or not index.needs_truth)
    }
    return Trials(name, attrs.evolve(case, recipes={}), optimizers | own, indices, options)


def _carry_out(
    plan: dict[str, Trials],
    runs: int,
    seed: int | None,
    output: Any,
    workers: Any,
    progress: bool,
    callback: Callable[[Record], Any] | None,
) -> Study:
    seed = secrets.randbits(20) if seed is None else int(seed)
    seeds = range(seed * MOST_RUNS, seed * MOST_RUNS + runs)  # no two studies share one
    done: dict[Key, Record] = {}
    jobs = [
        (name, (optimizer, each))
        for name, trials in plan.items()
        for each in seeds
        for optimizer in trials.optimizers
    ]
    with (
        _progress_bar(len(jobs), 0, progress) as advance,
        contextlib.closing(as_they_finish(Trials.run, plan, jobs, workers)) as outcomes,
    ):
        for (name, which), outcome in outcomes:
            record = (
                plan[name].failure(which, outcome) if isinstance(outcome, WorkerDied) else outcome
            )
            done[record.key] = record
            advance()
            if callback:
                callback(record)
    return Study.of(plan, seed, seeds, done)


@contextlib.contextmanager
def _progress_bar(total: int, completed: int, wanted: bool) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    hidden = not (wanted and (console.is_terminal or console.is_jupyter))
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task = bar.add_task("runs", total=total, completed=completed)
    with contextlib.nullcontext() if hidden else bar:
        yield lambda: bar.advance(task)
