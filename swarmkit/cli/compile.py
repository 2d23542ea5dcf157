"""`swarmkit compile`: fill the cache of kernels ahead of the first use."""

from typing import Annotated

from typer import Argument, Exit

from swarmkit.cli import options, terminal

Recipes = Annotated[
    list[str] | None, Argument(metavar="[RECIPE]...", help="Only these [default: all installed].")
]


def compile_ahead(recipes: Recipes = None, workers: options.Workers = None) -> None:
    """Compile the optimizers now, on every core: for a container image, or for CI."""
    from swarmkit import parts
    from swarmkit.cli import workloads
    from swarmkit.core.wording import counted
    from swarmkit.studies.trials import load_kernels
    from swarmkit.workers.jobs import run_jobs, start_workers

    for recipe in recipes or ():
        parts.optimizer(recipe)  # refuses a mistake before any work
    jobs = workloads.jobs(recipes or workloads.plain_optimizers())
    with start_workers(workers, len(jobs), load_kernels) as pool:
        outcomes = run_jobs(workloads.run, workloads.WORKLOADS, jobs, pool)
        failures = [f"{recipe} on {name}: {error}" for (name, recipe), error in outcomes if error]
    for failure in failures:
        terminal.note(f"Error: {failure}")
    terminal.say(f"Compiled {counted(len({recipe for _, recipe in jobs}), 'optimizer')}.")
    if failures:
        raise Exit(terminal.BAD_INPUT)
