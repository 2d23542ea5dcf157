"""`swarmkit compare`: run a study into a folder, and say what it found."""

import runpy
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from swarmkit.cli import options, terminal

if TYPE_CHECKING:
    from swarmkit.studies import Record, Study

Sources = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="Tables, as for `cluster`; a suite, such as suite:bbob or 'suite:bbob(variables=5)'; "
        "or script.py:NAME, where NAME is a Problem or a (function, bounds) pair. The script may "
        "also register optimizers.",
    ),
]
Optimizers = Annotated[
    list[str], Option("--optimizer", metavar="RECIPE", help="One to compare; give several.")
]
Folder = Annotated[
    Path, Option("--output", "-o", metavar="DIR", help="The same command resumes from it.")
]
Count = Annotated[
    int | None, Option("-k", "--k", metavar="N", help="The number of clusters [default: found].")
]
Runs = Annotated[int, Option(metavar="N", help="Runs of each optimizer on each problem.")]
Control = Annotated[
    str | None, Option(metavar="RECIPE", help="The report tests against it [default: the first].")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def compare(
    sources: Sources,
    optimizers: Optimizers,
    output: Folder,
    *,
    k: Count = None,
    runs: Runs = 10,
    control: Control = None,
    search: options.Search,
    index: options.Indices = None,
    workers: options.Workers = None,
    scheduler: Scheduler = None,
    features: options.Features,
    layout: options.Layout,
) -> None:
    """Compare optimizers at equal budgets, and write a report."""
    from swarmkit.studies import cases, runner, trials
    from swarmkit.workers.jobs import start_workers

    if workers is not None and scheduler is not None:
        raise ValueError("give --workers or --scheduler, not both")
    # Before any worker starts, so that there too a script can import what lies beside it.
    sys.path += [str(Path(script).absolute().parent) for script in map(_script, sources) if script]
    names = cases.names_of(sources)
    fresh: list[Record] = []
    total = (
        sys.maxsize if any(map(cases.is_suite, sources)) else len(names) * len(optimizers) * runs
    )
    try:
        # Workers start first, so that they are ready by the time that the files are read.
        with start_workers(
            workers if scheduler is None else scheduler, total, trials.load_kernels
        ) as pool:
            problems = [s if cases.is_suite(s) else _load(s, features, layout) for s in sources]
            study = runner.compare(
                dict(zip(names, problems, strict=True)),
                optimizers,
                runs=runs,
                k=k,
                indices=[*runner.DEFAULT_INDICES, *options.index_names(index)],
                control=control,
                output=output,
                workers=pool,
                callback=fresh.append,
                **search.keywords(),
            )
    except KeyboardInterrupt:
        terminal.note("Interrupted. The finished runs are saved, and the same command resumes.")
        raise Exit(terminal.INTERRUPTED) from None
    if reused := len(study.runs) - len(fresh):
        terminal.note(f"{reused:,} of the {len(study.runs):,} runs were already in {output}.")
    _show(study)
    terminal.note(f"Wrote {output / 'report.html'} and {output / 'runs.csv'}.")
    if len(study.failures) == len(study.runs):
        raise Exit(terminal.BAD_INPUT)


def _script(source: str) -> str | None:
    script = source.rpartition(":")[0]
    return script if script.endswith(".py") else None


def _load(source: str, features: options.Features, layout: options.Layout) -> object:
    if script := _script(source):
        if (name := source.rpartition(":")[2]) not in (defined := _run(script)):
            raise ValueError(f"{script} defines no {name!r}")
        return defined[name]
    if source.endswith(".py"):
        raise ValueError(f"{source}: say which problem in it to take, as in {source}:NAME")
    data = features.load(source, layout)
    scaled = "" if data.scaling.name == "none" else f", scale {data.scaling.name}"
    for line in f"{len(data.X):,} rows of {len(data.features):,} features{scaled}", *data.notes:
        terminal.note(f"{source}: {line}")
    return data


def _run(script: str) -> dict[str, object]:
    if not Path(script).is_file():
        raise ValueError(f"{script}: there is no such file")
    try:
        return runpy.run_path(script)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == script]
        raise ValueError(
            f"{script}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
        ) from error


def _show(study: "Study") -> None:
    from swarmkit.studies import tables

    for measure in "error" if all(study.goals) else "value", "seconds":
        header, rows = tables.summary(study, measure)
        cells = [[cell.text for cell in row] for row in rows]
        terminal.show_table(header, cells, "<" + ">" * len(header))
        terminal.say()
    terminal.say(f"Mean ± sd (rank). {study.test()}")
    for problem in study.problems if len(study.problems) > 1 and len(study.optimizers) > 1 else ():
        terminal.say(f"{problem}: {study.test(problem=problem)}")
    if failures := study.failures:
        first = failures[0]
        terminal.note(
            f"{len(failures):,} of {len(study.runs):,} runs failed. The first was "
            f"{first.optimizer} on {first.problem}: {first.error}"
        )
