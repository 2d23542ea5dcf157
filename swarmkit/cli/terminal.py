"""Results go to stdout; notes, progress and errors to stderr. Users' text is never markup."""

import contextlib
import importlib.metadata
import io
import json
import logging
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import typer

from swarmkit.plots.wording import printable

BAD_INPUT, INTERRUPTED = 2, 130
PIPED_WIDTH = 160

Advance = Callable[[str, float | None], None]


@contextlib.contextmanager
def session() -> Iterator[None]:
    """Announce any compiling, and turn bad input into one message and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    log, notice = logging.getLogger("swarmkit.compiling"), _CompilingNotice()
    log.setLevel(logging.INFO)
    log.addHandler(notice)
    try:
        yield
    except (ValueError, TypeError, OSError, MemoryError) as error:
        if os.environ.get("SWARMKIT_TRACEBACK"):
            raise
        note(f"Error: {_explain(error)}")
        sys.exit(BAD_INPUT)
    finally:
        log.removeHandler(notice)


def say(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False))


def finite(value: float) -> float | None:
    """JSON has no NaN and no infinity."""
    return float(value) if math.isfinite(value) else None


def show_table(titles: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> None:
    """`align` has a `>` for each column of numbers. Without titles, the first column is bold."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, show_header=any(titles))
    for at, title in enumerate(titles):
        justify: Any = "right" if align[at : at + 1] == ">" else "left"
        style = None if at or any(titles) else "bold"
        table.add_column(Text(printable(title)), justify=justify, style=style, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)
    with console.capture() as drawn:
        console.print(table)
    print(*map(str.rstrip, drawn.get().splitlines()), sep="\n")


@contextlib.contextmanager
def progress(label: str) -> Iterator[Advance | None]:
    """A bar, and a function that sets its label and fraction; None if stderr is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    columns = bars.BarColumn(25), bars.TaskProgressColumn(), bars.TimeElapsedColumn(), text
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(label), total=None)

        def advance(label: str, fraction: float | None) -> None:
            total = None if fraction is None else 1.0
            bar.update(task, description=printable(label), total=total, completed=fraction)

        yield advance


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"swarmkit {importlib.metadata.version('swarmkit')}")
        raise typer.Exit


def version_option(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _CompilingNotice(logging.Handler):
    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.said:
            self.said = True
            note("Compiling for this machine. It takes some seconds, and later runs reuse it.")


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"not enough memory. {error}" if isinstance(error, MemoryError) else str(error)
