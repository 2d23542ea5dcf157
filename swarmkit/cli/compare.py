"""`swarmkit compare`: run a study into a folder, and say what it found."""

import re
import runpy
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from swarmkit.cli import options, terminal
from swarmkit.cli.criterion import Criterion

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
    list[str],
    Option(
        "--optimizer",
        metavar="[NAME=]RECIPE",
        help="One to compare; give several. A name stands for it in the tables and figures.",
    ),
]
Folder = Annotated[
    Path, Option("--output", "-o", metavar="DIR", help="The same command resumes from it.")
]
Count = Annotated[
    int | None, Option("-k", "--k", metavar="N", help="The number of clusters [default: found].")
]
Runs = Annotated[int, Option(metavar="N", help="Runs of each optimizer on each problem.")]
Control = Annotated[
    str | None, Option(metavar="NAME", help="The report tests against it [default: the first].")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

_MOST_VERDICTS = 8  # problems; with more, their own verdicts are only in the report


def compare(
    sources: Sources,
    optimizers: Optimizers,
    output: Folder,
    *,
    k: Count = None,
    runs: Runs = 10,
    control: Control = None,
    criterion: Criterion,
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
            problems = [_load(source, criterion, features, layout) for source in sources]
            study = runner.compare(
                dict(zip(names, problems, strict=True)),
                _by_name(optimizers),
                runs=runs,
                k=k,
                indices=[*runner.DEFAULT_INDICES, *options.index_names(index)],
                control=control,
                output=output,
                workers=pool,
                callback=fresh.append,
                **criterion.settings(),
                **search.keywords(),
            )
    except KeyboardInterrupt:
        terminal.note("Interrupted. The finished runs are saved, and the same command resumes.")
        raise Exit(terminal.INTERRUPTED) from None
    if reused := len(study.runs) - len(fresh):
        terminal.note(f"{reused:,} of the {len(study.runs):,} runs were already in {output}.")
    _show(study)
    terminal.note(
        f"Wrote {output / 'report.html'}, and beside it runs.csv, tables.md, tables.tex "
        "and figures/."
    )
    if len(study.failures) == len(study.runs):
        raise Exit(terminal.BAD_INPUT)


def _by_name(optimizers: list[str]) -> dict[str, str]:
    """`DE=de(population=20)` is called DE. Any other recipe is its own name."""
    recipes: dict[str, str] = {}
    for text in optimizers:
        named = re.fullmatch(r"([^(=]+)=(.+)", text)
        name, recipe = map(str.strip, named.groups()) if named else (text, text)
        if name in recipes:
            raise ValueError(f"the optimizer {name!r} is given more than once")
        recipes[name] = recipe
    return recipes


def _script(source: str) -> str | None:
    script = source.rpartition(":")[0]
    return script if script.endswith(".py") else None


def _load(
    source: str, criterion: Criterion, features: options.Features, layout: options.Layout
) -> object:
    from swarmkit.studies.cases import is_suite

    if is_suite(source):
        return source
    if script := _script(source):
        if (name := source.rpartition(":")[2]) not in (defined := _run(script)):
            raise ValueError(f"{script} defines no {name!r}")
        return defined[name]
    if source.endswith(".py"):
        raise ValueError(f"{source}: say which problem in it to take, as in {source}:NAME")
    features = criterion.fill_in(features)
    data = criterion.select(features, layout.open(source), layout.decimal)
    data = data.prepared(features.missing, features.scale or "standard")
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

    for measure in "seconds", tables.main_measure(study):
        header, rows = tables.summary(study, measure)
        cells = [[cell.text for cell in row] for row in rows]
        terminal.show_table(header, cells, "<" + ">" * len(header))
        terminal.say()
    if 1 < len(study.problems) <= _MOST_VERDICTS and len(study.optimizers) > 1:
        for problem in study.problems:
            terminal.say(f"{problem}: {(verdict := study.test(problem=problem))}")
            if verdict.too_few:  # and so on every problem
                break
    terminal.say(f"Mean ± sd (rank). {study.test()}")
    if failures := study.failures:
        first = failures[0]
        terminal.note(
            f"{len(failures):,} of {len(study.runs):,} runs failed. The first was "
            f"{first.optimizer} on {first.problem}: {first.error}"
        )
