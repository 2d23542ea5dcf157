"""Results go to stdout; notes, progress and errors to stderr. Users' text is never markup."""

import contextlib
import io
import itertools
import json
import logging
import math
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from rich.cells import cell_len

from swarmkit.core.wording import printable

BAD_INPUT, INTERRUPTED = 2, 130
PIPED_WIDTH = 120
_KEYWORD = re.compile(
    r"`(columns|decimal|delimiter|encoding|ignore|missing|output|sheet|skip|truth)"
    r'(?:="([^"`]*)")?`'
)

Advance = Callable[[str, float | None], None]


@contextlib.contextmanager
def reporting() -> Iterator[None]:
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
    print(printable(as_flags(text)), file=sys.stderr, flush=True)


def as_flags(text: str) -> str:
    """Rewrite the keywords in the library's messages, such as `missing="mean"`, as options."""
    text = text.replace("`header=False`", "--no-header")
    return _KEYWORD.sub(lambda found: f"--{found[1]} {found[2] or ''}".strip(), text)


def note_written(*paths: Path | None) -> None:
    if written := [str(path) for path in paths if path]:
        note(f"Wrote {', '.join(written)}.")


def show_json(report: dict[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False))


def finite(value: float) -> float | None:
    """The value, or None for NaN and infinity, which JSON lacks."""
    return float(value) if math.isfinite(value) else None


def show_table(titles: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> None:
    """Print a table. The widest column wraps to fit the screen.

    `align` has a `>` for each column of numbers.
    Rich's tables take longer to lay out than a search on a hundred thousand rows does.
    """
    grid = [list(map(printable, row)) for row in ([titles, *rows] if any(titles) else rows)]
    widths = [
        max(map(cell_len, "\n".join(column).split("\n"))) for column in zip(*grid, strict=True)
    ]
    screen = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH
    widest = widths.index(max(widths))
    room = screen - sum(widths) - 2 * (len(widths) - 1) + widths[widest]
    widths[widest] = min(widths[widest], max(room, 24))
    for number, row in enumerate(grid):
        for parts in itertools.zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            line = "  ".join(map(_padded, parts, widths, align.ljust(len(row)))).rstrip()
            is_bold = number == 0 and any(titles) and sys.stdout.isatty()
            print(typer.style(line, bold=True) if is_bold else line)


def _wrapped(cell: str, width: int) -> list[str]:
    if "\n" not in cell and len(cell) <= width:
        return [cell]
    return [
        part
        for line in cell.split("\n")
        for part in textwrap.wrap(line, width, break_on_hyphens=False)
    ]


def _padded(text: str, width: int, align: str) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if align == ">" else text + padding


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
