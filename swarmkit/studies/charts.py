"""The figures of a study."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from swarmkit.core.arrays import Floats
from swarmkit.core.wording import number_text, printable
from swarmkit.plots.canvas import ACCENT, INK, colours, drawing
from swarmkit.studies.records import Record
from swarmkit.studies.statistics import Verdict

_GRID_POINTS, _NAME_WIDTH, _MOST_DECADES = 80, 36, 16
_LARGEST = 1e100  # a value beyond this is a stand-in for "no answer", and is not drawn
_BAND_INK = 0.72  # the opacity of all bands together, so that many do not hide the lines
_MARKERS = "osD^vPX*"
_TICK_FORMAT = FuncFormatter(lambda value, _: f"{value:,g}")


def convergence(runs: Mapping[str, Sequence[Record]], maximize: bool) -> Figure | None:
    """The gap to the best value found, by evaluations and by seconds; None if none was found."""
    sign = -1.0 if maximize else 1.0
    ends = np.array(
        [sign * value for each in runs.values() for run in each for value in run.curve.values[-1:]]
    )
    ends = ends[abs(ends) < _LARGEST]
    if not len(ends):
        return None
    best, legend_rows = ends.min(), math.ceil(len(runs) / 4)
    with drawing(10, 3.4 + 0.2 * legend_rows) as figure:
        panels = figure.subplots(1, 2, sharey=True, subplot_kw={"xscale": "log"})
        handles, highest = [], 0.0
        for records, style in zip(runs.values(), _styles(len(runs)), strict=True):
            handles.append(Line2D([], [], **style))
            for axes, axis in zip(panels, ("evaluations", "seconds"), strict=True):
                if finished := [run for run in records if not run.error]:
                    grid, gaps = _quartiles(finished, axis, sign, best)
                    shade = {"color": style["color"], "alpha": _BAND_INK / max(len(runs), 4)}
                    axes.fill_between(grid, gaps[0], gaps[2], lw=0, **shade)
                    axes.plot(grid, gaps[1], markevery=[_median_end(finished, axis, grid)], **style)
                    highest = max(highest, np.fmax.reduce(gaps, axis=None))
        for axes, axis in zip(panels, ("evaluations", "seconds"), strict=True):
            _style_axes(axes, axis, ends - best, highest, best)
        panels[0].set_ylabel(f"gap to the best found, {number_text(sign * best, 7)}")
        names = [printable(name, _NAME_WIDTH) for name in runs]
        figure.legend(handles, names, loc="outside upper left", ncols=4, frameon=False)
    return figure


def _quartiles(
    runs: Sequence[Record], axis: str, sign: float, best: float
) -> tuple[Floats, Floats]:
    """A logarithmic grid up to the longest run's end, and the quartiles of the gap along it."""
    end = max(max(run.measure(axis) for run in runs), 1e-6)
    firsts = [first for run in runs for first in getattr(run.curve, axis)[:1]]
    grid = np.geomspace(np.clip(min(firsts, default=end), 1e-6, end), end, _GRID_POINTS)
    gaps = np.array([sign * run.curve.at(axis, grid) - best for run in runs])
    gaps[np.isnan(gaps)] = np.inf  # a run with nothing feasible yet is behind all others
    quartiles = np.quantile(gaps, [0.25, 0.5, 0.75], axis=0, method="inverted_cdf")
    return grid, np.where(abs(quartiles) < _LARGEST, quartiles, np.nan)


def _median_end(runs: Sequence[Record], axis: str, grid: Floats) -> int:
    """The place in the grid at which half of the runs have ended."""
    return min(
        int(grid.searchsorted(np.median([run.measure(axis) for run in runs]))), len(grid) - 1
    )


def _style_axes(axes: Axes, axis: str, final_gaps: Floats, highest: float, best: float) -> None:
    """The gap's scale is logarithmic down to the least final gap, and linear from there to 0."""
    highest = highest or abs(best) or 1.0
    significant = final_gaps[final_gaps > 1e-9 * abs(best)]
    least = max(significant.min(initial=highest / 100), highest / 10**_MOST_DECADES, 1e-280)
    low, high = math.floor(math.log10(least)), math.ceil(math.log10(max(highest, least)))
    stride = math.ceil((high - low + 1) / 7)
    axes.set_yscale("symlog", linthresh=10.0**low, linscale=0.6 * stride)
    axes.set_yticks([0, *10.0 ** np.arange(low, high + 1, stride)])
    axes.set_ylim(-0.4 * 10.0**low, 1.5 * max(highest, least))
    axes.set_xlabel(axis)
    decades = math.log10(axes.get_xlim()[1] / axes.get_xlim()[0])
    axes.xaxis.set_major_locator(LogLocator(subs=[1] if decades > 2 else [1, 2, 5], numticks=9))
    axes.grid(axis="y", alpha=0.25)
    for each in axes.xaxis, axes.yaxis:
        each.set_major_formatter(_TICK_FORMAT)
        each.set_minor_locator(NullLocator())


def critical_difference(verdict: Verdict) -> Figure:
    """Mean ranks along an axis, with a bar over each group that the tests cannot tell apart."""
    ranks, groups = verdict.mean_ranks, verdict.groups()
    count, half = len(ranks), math.ceil(len(ranks) / 2)
    top = 0.5 * len(groups) + 0.8
    with drawing(10, 0.75 + 0.26 * (top + half)) as figure:
        axes, margin = figure.subplots(), 0.04 * (count - 1)
        for place, (name, rank) in enumerate(ranks.items()):
            is_left = place < half
            depth = top + (place if is_left else count - 1 - place)
            edge = 1 - margin if is_left else count + margin
            axes.plot([rank, rank, edge], [0, depth, depth], color=INK, lw=1, clip_on=False)
            axes.annotate(
                f"{printable(name, _NAME_WIDTH)} ({rank:.2f})",
                (edge, depth),
                (-5 if is_left else 5, 0),
                textcoords="offset points",
                ha="right" if is_left else "left",
                va="center",
                annotation_clip=False,
            )
        for level, group in enumerate(groups, 1):
            extent = ranks[group[0]] - margin / 3, ranks[group[-1]] + margin / 3
            axes.plot(extent, [0.5 * level] * 2, color=ACCENT, lw=3.5, clip_on=False)
        axes.set(xlim=(1, count), ylim=(top + half - 0.4, 0), yticks=[], xlabel="mean rank")
        axes.set_xticks(range(1, count + 1))
        axes.xaxis.set(ticks_position="top", label_position="top")
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
    return figure


def ecdf(names: Sequence[str], budgets: Floats, shares: Floats) -> Figure:
    """The share of targets that each optimizer has reached, [optimizer, budget], by evaluations."""
    with drawing(10, max(3.6, 0.22 * len(names))) as figure:
        axes, styles = figure.subplots(subplot_kw={"xscale": "log"}), _styles(len(names))
        order = np.argsort(-shares[:, -1], kind="stable")  # so that the legend follows the curves
        every = (0.05 * at / len(names) for at in range(len(names)))
        lines = [
            axes.step(budgets, shares[at], where="post", markevery=(start, 0.1), **styles[at])[0]
            for at, start in zip(order, every, strict=True)
        ]
        axes.set(xlabel="evaluations", ylabel="share of targets reached", ylim=(0, 1.02))
        axes.xaxis.set_major_formatter(_TICK_FORMAT)
        axes.grid(axis="y", alpha=0.25)
        labels = [f"{printable(names[at], _NAME_WIDTH)} ({shares[at, -1]:.0%})" for at in order]
        figure.legend(lines, labels, loc="outside right upper", frameon=False)
    return figure


def _styles(count: int) -> list[dict[str, Any]]:
    """Each optimizer's line, which is the same in every figure."""
    return [
        {"color": colour, "marker": _MARKERS[at % len(_MARKERS)], "ms": 5, "lw": 1.5}
        for at, colour in enumerate(colours(count))
    ]


def rendered(figure: Figure, form: str) -> bytes:
    """The figure as "svg" or "pdf", without a date, so that one study always gives one file."""
    undated = {"Date" if form == "svg" else "CreationDate": None}
    figure.savefig(image := io.BytesIO(), format=form, metadata=undated)
    return image.getvalue()
