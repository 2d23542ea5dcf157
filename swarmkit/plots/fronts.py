"""A Pareto front as a figure, a table and HTML."""

from typing import TYPE_CHECKING, Any

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.wording import counted, number_text, printable
from swarmkit.plots.notebook import MOST_ROWS, cell_text, framed, html_table, named_variables

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from swarmkit.core.fronts.result import FrontResult

_MOST_COLUMNS = 12


def front_overview(result: "FrontResult") -> "Figure":
    """The front with its knee, beside the hypervolume against the evaluations spent."""
    from swarmkit.plots import canvas, panels

    front, knee = result.front, result.compromise().values
    with canvas.drawing(11, 4.6) as figure:
        grid = figure.add_gridspec(1, 2, width_ratios=[1.4, 1])
        axes = figure.add_subplot(grid[0], projection="3d" if len(knee) == 3 else None)
        (_scatter if len(knee) <= 3 else _parallel_coordinates)(axes, front, knee)
        kind = "Pareto front" if result.feasible else "Nothing feasible"
        axes.set_title(f"{kind}: {counted(len(front), 'point')}")
        figure.legend(loc="outside lower left", frameon=False)
        panels.search(progress := figure.add_subplot(grid[1]), result, "hypervolume")
        progress.set_xlabel("evaluations")
    return figure


def _scatter(axes: Any, front: Floats, knee: Floats) -> None:
    from swarmkit.plots.canvas import ACCENT, PALETTE

    axes.plot(*front.T, "o", color=PALETTE[0], ms=3.5)
    axes.plot(*knee[:, np.newaxis], "o", color=ACCENT, ms=8, label="knee")
    axes.set(**{f"{axis}label": f"f[{at}]" for at, axis in enumerate("xyz"[: len(knee)])})
    if len(knee) == 3:
        axes.view_init(25, 40)


def _parallel_coordinates(axes: "Axes", front: Floats, knee: Floats) -> None:
    from swarmkit.plots.canvas import ACCENT, INK, PALETTE

    lows, highs = front.min(axis=0), front.max(axis=0)
    ranges = np.where(highs > lows, highs - lows, 1.0)
    axes.plot(((front - lows) / ranges).T, color=PALETTE[0], lw=0.7, alpha=0.4)
    axes.plot((knee - lows) / ranges, color=ACCENT, lw=2.2, label="knee")
    for at, (low, high) in enumerate(zip(lows, highs, strict=True)):
        axes.plot([at, at], [0, 1], color=INK, lw=0.8)
        axes.text(at, -0.02, number_text(low, 3), ha="center", va="top")
        axes.text(at, 1.02, number_text(high, 3), ha="center", va="bottom")
    axes.set_xticks(range(len(knee)), [f"f[{at}]" for at in range(len(knee))])
    axes.set(yticks=[], ylim=(-0.1, 1.1))
    axes.spines[:].set_visible(False)


def front_table(result: "FrontResult") -> "polars.DataFrame":
    """A row for each point of the front: its objectives, and then its variables."""
    import polars

    return polars.DataFrame({name: _uniform(each) for name, each in _columns(result).items()})


def _uniform(column: Any) -> Any:
    """The column itself if it holds plain values of one type, and otherwise their text."""
    if isinstance(column, np.ndarray):
        return column
    kinds = set(map(type, column))
    return column if len(kinds) == 1 and kinds < {bool, int, float, str} else list(map(str, column))


def front_as_html(result: "FrontResult") -> str:
    """Evenly spaced rows of the table, from one end of the front to the other."""
    count, columns = len(result.front), dict(list(_columns(result).items())[:_MOST_COLUMNS])
    rows = [
        [str(row), *(cell_text(column[row], 5) for column in columns.values())]
        for row in np.linspace(0, count - 1, min(count, MOST_ROWS), dtype=int)
    ]
    table = html_table(["row", *(printable(name, 40) for name in columns)], rows, count)
    return framed(result, f"Pareto front of {counted(count, 'point')}", "hypervolume", table)


def _columns(result: "FrontResult") -> dict[str, Any]:
    columns = {f"f[{at}]": column for at, column in enumerate(result.front.T)}
    points = list(map(named_variables, result.xs))
    return columns | {
        f"x[{name}]" if name in columns else str(name): [point[name] for point in points]
        for name in points[0]
    }
