"""Each function fills one Axes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from swarmkit.clustering.dissimilarities.haversine import around, middle_longitude
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.result import Result
from swarmkit.core.wording import number_text, printable
from swarmkit.plots.canvas import ACCENT, INK, colours
from swarmkit.plots.profiles import Profiles

MOST_FEATURES, MOST_CLUSTERS, MOST_BADGES = 13, 12, 60
_MARGIN = 0.08  # of the range of the ordinary rows, beyond which an outlier is not drawn
PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


class Points(NamedTuple):
    rows: Floats
    labels: Integers
    outliers: Array
    centers: Floats


def clusters(
    axes: Axes, points: Points, names: list[str], restore: Callable[[Floats], Floats] | None
) -> None:
    """Rows coloured by cluster, with each centre's number; projected, if need be.

    The axes fit the rows that are not outliers. What lies beyond is drawn at the edge.
    """
    rows, labels, outliers, centers = points
    palette, title = colours(len(centers)), "Clusters"
    ordinary = ~outliers | outliers.all()
    if len(names) > 2:
        rows, centers, names = _projected(rows, labels, ordinary, centers)
        title += ", projected to show them apart"
    elif restore:
        rows, centers = restore(rows), restore(centers)
    low, high = rows[ordinary].min(axis=0), rows[ordinary].max(axis=0)
    edges = low - _MARGIN * (high - low), high + _MARGIN * (high - low)
    rows, centers = rows.clip(*edges), centers.clip(*edges)
    if len(names) == 1:
        groups = [rows[labels == number, 0] for number in range(len(centers))]
        axes.hist(groups, 60, histtype="stepfilled", stacked=True, color=list(palette))
        height = axes.get_ylim()[1] / 20
        rows, centers = (np.insert(each, 1, height, axis=1) for each in (rows, centers))
        names = [*names, "rows drawn"]
    else:
        size, is_dense = np.clip(18_000 / len(rows), 4, 30), len(rows) > 2000
        x, y = rows[ordinary].T
        axes.scatter(x, y, size, palette[labels[ordinary]], alpha=0.75, lw=0, rasterized=is_dense)
    if not ordinary.all():
        x, y = rows[~ordinary].T
        axes.scatter(x, y, 45, palette[labels[~ordinary]], marker="X", edgecolors=INK, lw=0.7)
        axes.set_title("× outlier, at the edge if beyond", loc="right", size=8, weight="normal")
    for number, (x, y) in reversed(list(enumerate(centers[:MOST_BADGES]))):
        badge = {"boxstyle": "circle,pad=0.25", "fc": "white", "ec": palette[number], "lw": 1.8}
        size = 10 if len(centers) <= MOST_CLUSTERS else 7
        axes.text(x, y, str(number), ha="center", va="center", size=size, bbox=badge)
    axes.set(title=title, xlabel=names[0], ylabel=names[1])


def places(axes: Axes, points: Points, names: list[str]) -> None:
    """A map with north up, in one piece across 180°, and true to shape at its middle."""
    middle = middle_longitude(points.rows[:, 1])
    rows, centers = (
        np.column_stack((around(each[:, 1], middle), each[:, 0]))
        for each in (points.rows, points.centers)
    )
    clusters(axes, points._replace(rows=rows, centers=centers), names[::-1], None)
    axes.set_aspect(1 / np.cos(np.radians(min(abs(rows[:, 1].mean()), 80))), adjustable="datalim")
    axes.xaxis.set_major_formatter(lambda value, _: f"{around(value, 0):.10g}")


def contrast(axes: Axes, profiles: Profiles, sizes: Integers) -> None:
    """The most distinctive features against the largest clusters."""
    across = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLUSTERS])
    down = profiles.most_distinctive(MOST_FEATURES)
    grid = profiles.scores[across][:, down].T
    axes.pcolormesh(grid, cmap="RdBu_r", vmin=-2.5, vmax=2.5, edgecolors="white", lw=1)
    for (row, column), value in np.ndenumerate(grid):
        ink = "white" if abs(value) > 1.5 else INK
        axes.text(
            column + 0.5, row + 0.5, f"{value:+z.1f}", ha="center", va="center", c=ink, size=8
        )
    counts = [f"{sizes[at]:,}" if len(across) <= 6 else _short(sizes[at]) for at in across]
    headings = [f"{number}\n({count})" for number, count in zip(across, counts, strict=True)]
    axes.set_xticks(np.arange(len(across)) + 0.5, headings)
    axes.set_yticks(np.arange(len(down)) + 0.5, [profiles.axes[at].column for at in down])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    which = "cluster" if len(across) == len(sizes) else f"the {len(across)} largest clusters"
    axes.set_title("What sets each cluster apart")
    axes.set_xlabel(f"{which} (rows); cells: standard deviations from the mean")


def search(axes: Axes, result: Result, name: str) -> None:
    """The best feasible value so far. If none was feasible, the least violation."""
    history = result.history
    values = history.values if result.feasible else history.violations
    shown = np.isfinite(values) & ((history.violations == 0) | (not result.feasible))
    spent, values = np.maximum(history.evaluations[shown], 1), values[shown]
    if shown.any():
        ends = np.append(spent, result.evaluations), np.append(values, values[-1])
        axes.step(*ends, where="post", color=INK, lw=1.4)
        axes.plot(spent[-1], values[-1], "o", color=ACCENT, ms=5)
        if values.min() > 0 and values.max() / 100 > values.min():
            axes.set_yscale("log")
        if result.evaluations > 30 * spent[0]:
            axes.set_xscale("log")
        else:
            axes.set_xlim(left=0)
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(PLAIN)
        axis.set_minor_formatter(NullFormatter())
    best = f"best {number_text(result.value, 6)}" if result.feasible else "nothing feasible"
    axes.set_title(f"Search: {best}")
    axes.set_xlabel(f"evaluations by {printable(result.optimizer, 50)}")
    axes.set_ylabel(name if result.feasible else "violation")


def by_count(axes: Axes, rows: Sequence[dict[str, Any]], key: str, name: str, chosen: int) -> None:
    """One index, or the objective, at each k."""
    values = {row["k"]: row[key] for row in rows}
    axes.plot(list(values), list(values.values()), "o-", color=INK, lw=1.2, ms=4)
    axes.plot(chosen, values[chosen], "o", color=ACCENT, ms=9)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.set(title=f"{name} at each k", xlabel="k", ylabel=name)


def _projected(
    rows: Floats, labels: Integers, ordinary: Array, centers: Floats
) -> tuple[Floats, Floats, list[str]]:
    """Principal components of the ordinary rows, each first moved 90% of the way to its centre."""
    mean = rows[ordinary].mean(axis=0, dtype=np.float64)
    unit = abs(rows[ordinary] - mean).max() or 1.0
    rows, centers = (rows - mean) / unit, (centers - mean) / unit
    some = np.flatnonzero(ordinary)[: max(500, 1_000_000 // rows.shape[1])]
    shrunk = np.pad(0.9 * centers[labels[some]] + 0.1 * rows[some], [(0, 1), (0, 0)])
    plane = np.linalg.svd(shrunk, full_matrices=False)[2][:2].T
    shares = (rows[ordinary] @ plane).var(axis=0) / (rows[ordinary].var(axis=0).sum() or 1.0)
    names = [f"direction {n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1)]
    return rows @ plane * unit, centers @ plane * unit, names


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.{count < 10_000:d}f}k"
