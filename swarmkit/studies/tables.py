"""A measure's summary, as a table in Markdown or LaTeX."""

import math
import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.wording import number_text, printable
from swarmkit.studies.ranking import usable_mean

if TYPE_CHECKING:
    from swarmkit.studies.study import Study

TITLES = {
    "value": "Value",
    "error": "Error",
    "seconds": "Seconds",
    "evaluations": "Evaluations",
    "k": "Clusters",
}
DIGITS = {"value": 7, "error": 3, "seconds": 3, "evaluations": 2, "k": 2}
_MOST_DIGITS = 17  # tell any two floats apart
_NAME_WIDTH, _PADDING = 16, 3  # characters; a longer name wraps
_MOST_COLUMNS = 4  # optimizers; with more, the table is transposed if that is narrower
_UNRANKED = ("evaluations", "k")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # which would continue the `\\` before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"−": "$-$", "∞": r"$\infty$"}
)


class Cell(NamedTuple):
    text: str
    is_best: bool = False


class Table(NamedTuple):
    """The first column holds names, and the others numbers."""

    header: list[str]
    rows: list[list[Cell]]


def main_measure(study: "Study") -> str:
    """The error where every optimum is known, and otherwise the value."""
    return "error" if all(study.goals) else "value"


def measures(study: "Study") -> list[str]:
    """Those that get a table. Seconds come second, since evaluations differ in cost."""
    names = [main_measure(study), "seconds", "value", "evaluations"]
    counts = study.values("k")
    if (np.fmax.reduce(counts, axis=(1, 2)) > np.fmin.reduce(counts, axis=(1, 2))).any():
        names.append("k")
    return list(dict.fromkeys([*names, *study.indices, *(["error"] if any(study.goals) else [])]))


def summary(study: "Study", measure: str) -> Table:
    """Mean ± sd (rank) for each problem and optimizer, and then the mean ranks."""
    values, digits = study.usable(measure), DIGITS.get(measure, 4)
    ranks = study.ranks(measure)
    if measure in _UNRANKED or len(study.optimizers) == 1:
        ranks[:] = np.nan
    rows = [
        [_name(problem), *_cells(runs, row_ranks, digits)]
        for problem, runs, row_ranks in zip(study.problems, values, ranks, strict=True)
        if measure == "value" or not np.isnan(runs).all()
    ]
    if np.isfinite(ranks[:, 0]).sum() > 1:
        means = usable_mean(ranks.T)
        decimals = next(n for n in range(2, 18) if len(set(means.round(n))) == len(set(means)))
        cells = [Cell(f"{mean:.{decimals}f}", mean == means.min()) for mean in means]
        rows.append([Cell("Mean rank"), *cells])
    return _table(TITLES.get(measure, measure), study.optimizers, rows)


def against(study: "Study", control: str, measure: str) -> Table:
    """Mean ± sd, with each test against the control as +, = or − and p; then their counts."""
    values, ranks, rows = study.usable(measure), study.ranks(measure), []
    tests = study.against(control, measure)
    measured = [at for at, runs in enumerate(values) if not np.isnan(runs).all()]
    for at in measured:
        digits = enough_digits(values[at], ranks[at], DIGITS.get(measure, 4))
        marks = [f" ({test.sign}, p = {test.p:.2g})" if test else "" for test in tests[at]]
        cells = [
            Cell(mean_and_sd(runs, digits) + mark, rank == ranks[at].min())
            for runs, mark, rank in zip(values[at], marks, ranks[at], strict=True)
        ]
        rows.append([_name(study.problems[at]), *cells])
    counts = [Cell("+ / = / −")]
    for column, name in enumerate(study.optimizers):
        signs = [test.sign for at in measured if (test := tests[at][column])]
        text = " / ".join(str(signs.count(sign)) for sign in "+=−")
        counts.append(Cell("control" if name == control else text))
    title = f"{TITLES.get(measure, measure)} against {control}"
    return _table(title, study.optimizers, [*rows, counts])


def successes(study: "Study") -> Table:
    """The expected running time and the runs that succeeded, where the optimum is known."""
    runs, rows = len(study.seeds), []
    for problem, times, rates in zip(
        study.problems, study.expected_running_times(), study.success_rates(), strict=True
    ):
        if not np.isnan(times).any():
            texts = [f"{time:,.0f}" if time < math.inf else "∞" for time in times]
            cells = [
                Cell(f"{text} ({round(rate * runs)} of {runs})", time == times.min() < math.inf)
                for text, rate, time in zip(texts, rates, times, strict=True)
            ]
            rows.append([_name(problem), *cells])
    return _table("Expected running time", study.optimizers, rows)


def _table(title: str, optimizers: list[str], rows: list[list[Cell]]) -> Table:
    grid = [list(map(_name, (title, *optimizers))), *rows]
    if len(optimizers) > max(_MOST_COLUMNS, len(rows)):
        grid = [list(column) for column in zip(*grid, strict=True)]
    return Table([cell.text for cell in grid[0]], grid[1:])


def enough_digits(values: Floats, ranks: Floats, least: int) -> int:
    """Those that tell apart the means of `values`, [optimizer, seed], wherever the ranks differ."""
    means, failures = usable_mean(values), np.isnan(values).sum(axis=1)
    for digits in range(least, _MOST_DIGITS):
        texts = list(zip((number_text(mean, digits) for mean in means), failures, strict=True))
        if len(set(texts)) == len(set(zip(texts, np.nan_to_num(ranks), strict=True))):
            return digits
    return _MOST_DIGITS


def split(table: Table, width: int) -> list[Table]:
    """The fewest tables of at most `width` characters, each with the names and some columns."""
    grid = [list(map(Cell, table.header)), *table.rows]
    names, *widths = (
        _PADDING + max(min(len(title.text), _NAME_WIDTH), *(len(cell.text) for cell in cells), 0)
        for title, *cells in zip(*grid, strict=True)
    )
    room = width - min(names, _PADDING + _NAME_WIDTH)
    for count in range(1, len(widths) + 1):
        if all(part.sum() <= room for part in np.array_split(widths, count)):
            break
    blocks = [[0, *block] for block in np.array_split(np.arange(1, len(table.header)), count)]
    return [
        Table([table.header[at] for at in block], [[row[at] for at in block] for row in table.rows])
        for block in blocks
    ]


def mean_and_sd(runs: Floats, digits: int) -> str:
    """Mean ± sd of the usable runs, and how many they are unless all."""
    usable = runs[~np.isnan(runs)]
    if not len(usable):
        return "undefined"
    with np.errstate(all="ignore"):  # values may be infinite
        deviation = usable.std(ddof=1) if len(usable) > 1 else None
    mean = float(usable_mean(runs))
    text = number_text(mean, digits)
    if deviation is not None:
        text += f" ± {number_text(0 if deviation <= 1e-14 * abs(mean) else deviation, 2)}"
    return text + (f" [{len(usable)} of {len(runs)}]" if len(usable) < len(runs) else "")


def markdown(table: Table) -> str:
    def escaped(cell: Cell) -> str:
        text = re.sub(r"[\\`*_\[\]<>|&$~!]", r"\\\g<0>", cell.text)
        return f"**{text}**" if cell.is_best else text

    lines = [list(map(escaped, row)) for row in (map(Cell, table.header), *table.rows)]
    lines.insert(1, ["---", *["---:"] * (len(table.header) - 1)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(table: Table) -> str:
    def line(name: Cell, *numbers: Cell) -> str:
        texts = [name.text.translate(_LATEX)]
        for cell in numbers:
            text = re.sub(r"-(?=\d|inf)", "−", cell.text).translate(_LATEX)
            text = re.sub(r"(?<=\d)e(?:\+|\$(-)\$)0*(\d+)", r"$\\times 10^{\1\2}$", text)
            texts.append(rf"\textbf{{{text}}}" if cell.is_best else text)
        return " & ".join(texts) + r" \\"

    header = " & ".join(title.translate(_LATEX) for title in table.header) + r" \\"
    rows = (line(*row) for row in table.rows)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"
    lines = opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"
    return "\n".join(lines) + "\n"


def _name(text: str) -> Cell:
    return Cell(printable(text, 2_000))


def _cells(values: Floats, ranks: Floats, least_digits: int) -> list[Cell]:
    digits = enough_digits(values, ranks, least_digits)
    texts = [mean_and_sd(runs, digits) for runs in values]
    return [
        Cell(text) if np.isnan(rank) else Cell(f"{text} ({rank:g})", rank == ranks.min())
        for text, rank in zip(texts, ranks, strict=True)
    ]
