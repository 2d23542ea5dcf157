"""`compare`: every optimizer on every problem, once for each seed."""

import contextlib
import importlib
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs

from swarmkit import parts
from swarmkit.core.budget import Budget
from swarmkit.core.errors import unknown
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.loop import check_callback
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import check
from swarmkit.core.problem import Problem
from swarmkit.parts import Criterion, Metric
from swarmkit.studies.cases import Case, Optimizers, Task, as_cases, as_optimizers
from swarmkit.studies.folder import Folder, fresh_seed, opened
from swarmkit.studies.records import Key, Record
from swarmkit.studies.study import Study
from swarmkit.studies.trials import Trials, load_kernels
from swarmkit.workers.jobs import JobWorkers, WorkerDied, check_workers, run_jobs, start_workers

DEFAULT_INDICES = ("rand", "jaccard", "beta", "s_dbw")
DEFAULT_EVALUATIONS = 20_000
MOST_RUNS = 1_000_000


def compare(
    problems: Any,
    optimizers: Optimizers,
    *,
    runs: int = 10,
    seed: int | None = None,
    k: int | None = None,
    objective: Criterion | None = None,
    metric: Metric = "euclidean",
    medoids: bool = False,
    max_evaluations: int | None = None,
    max_seconds: float | None = None,
    equal_budgets: bool = True,
    handler: str | ConstraintHandler = "deb",
    indices: Sequence[str] = DEFAULT_INDICES,
    control: str | None = None,
    output: str | os.PathLike[str] | None = None,
    workers: JobWorkers | None = None,
    progress: bool = True,
    callback: Callable[[Record], object] | None = None,
) -> Study:
    """Run each optimizer on each problem `runs` times, at equal budgets and with the same seeds.

    `problems` is a list, or a dict by name, of files, arrays, (function, bounds) pairs, Problems,
    Cases or suites ("suite:bbob"). `k`, `objective`, `metric` and `medoids` apply to the files and
    arrays, as in `cluster`. With no limit a run gets 20,000 evaluations, or stops by its
    optimizer's own rule if not `equal_budgets`.

    `output` is a folder for the runs and the report; the same call resumes from it. `workers` is
    a number of processes (by default one a core), a Dask client, or a scheduler's address.
    The report tests each optimizer against `control`, by default the first. `callback` gets each
    Record as it comes.
    """
    check("runs", runs, "int", at_least=1, at_most=MOST_RUNS)
    if seed is not None:
        check("seed", seed, "int", at_least=0)
    check_callback(callback)
    check_workers(workers)
    budget = Budget.checked(max_evaluations, max_seconds)
    methods, ordering = as_optimizers(optimizers), parts.handler(handler)
    if (control := control or next(iter(methods))) not in methods:
        raise ValueError(f"control: {unknown('optimizer of the study', control, methods)}")
    index_names = [indices] if isinstance(indices, str) else list(indices or ())
    criterion = None if objective is None else parts.objective(objective)
    plan = {}
    for name, case in as_cases(problems, Task(k, criterion, parts.metric(metric), medoids)).items():
        limits = _limits(budget, case.problem, equal_budgets)
        plan[name] = _trials(name, case, methods, index_names, limits | {"handler": ordering})
    scored = {name for trials in plan.values() for name in trials.indices}
    if unused := [name for name in index_names if name not in (*scored, *DEFAULT_INDICES)]:
        raise ValueError(
            f"the index {unused[0]} suits no problem: it needs known classes, or rows under a "
            "metric that it takes"
        )
    plan = {name: attrs.evolve(each, is_stored=output is not None) for name, each in plan.items()}
    with opened(output, plan, seed) as folder:
        if seed is None:
            seed = folder.seed if folder else fresh_seed()
        seeds = [int(seed) * MOST_RUNS + run for run in range(runs)]  # no two studies share one
        keys = list(itertools.product(plan, methods, seeds))
        records = _run_missing(plan, keys, folder, workers, progress, callback)
        study = Study.of(plan, int(seed), seeds, records)
        if folder:
            folder.finish(study, control)
    return study


def _limits(budget: Budget, problem: Problem, equal: bool) -> dict[str, Any]:
    evaluations = budget.evaluations
    if not budget.limited:
        problem.require_affordable()
    if equal and not budget.limited:
        evaluations = min(DEFAULT_EVALUATIONS, problem.default_evaluations(problem.space))
    return {"max_evaluations": evaluations, "max_seconds": budget.seconds}


def _trials(
    name: str,
    case: Case,
    optimizers: dict[str, Optimizer],
    index_names: Sequence[str],
    options: dict[str, Any],
) -> Trials:
    if unknown_labels := [label for label in case.recipes if label not in optimizers]:
        raise ValueError(
            f"{name}: {unknown('optimizer of the study', unknown_labels[0], optimizers)}"
        )
    own = {label: parts.optimizer(recipe) for label, recipe in case.recipes.items()}
    indices = {
        label: index
        for label, index in zip(index_names, map(parts.index, index_names), strict=True)
        if case.can_be_scored_by(index)
    }
    return Trials(name, attrs.evolve(case, recipes={}), optimizers | own, indices, options)


def _run_missing(
    plan: dict[str, Trials],
    keys: list[Key],
    folder: Folder | None,
    workers: JobWorkers | None,
    progress: bool,
    callback: Callable[[Record], object] | None,
) -> list[Record]:
    done = folder.resume(keys) if folder else {}
    # A problem at a time, so that it travels once; optimizers in turn, so that they share any
    # slow spell of the machine.
    places = {name: place for place, name in enumerate(plan)}
    missing = sorted(set(keys) - done.keys(), key=lambda key: (places[key[0]], key[2], key[1]))
    jobs = [(name, (optimizer, seed)) for name, optimizer, seed in missing]
    with (
        start_workers(workers, len(jobs), load_kernels) as pool,
        contextlib.closing(run_jobs(Trials.run, plan, jobs, pool)) as outcomes,
        _progress_bar(len(keys), len(done), progress) as advance,
    ):
        if folder:  # slow to import, so let that overlap with the workers' start
            importlib.import_module("swarmkit.studies.report")
        for (name, which), record in outcomes:
            if isinstance(record, WorkerDied):
                record = plan[name].failure(which, record)
            done[record.key] = record
            if folder:
                folder.add(record)
            advance()
            if callback:
                callback(record)
    return [done[key] for key in keys]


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
