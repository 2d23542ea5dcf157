"""Ghosh's Figures 2 and 3."""

import numpy as np
from matplotlib.figure import Figure

from swarmkit.plots.canvas import ACCENT, PALETTE, drawing
from swarmkit.studies.reproduction.experiments import SWEEPS
from swarmkit.studies.reproduction.sources import published
from swarmkit.studies.reproduction.tables import MEASURES
from swarmkit.studies.study import Study

_AXES = {"eta": "step size η", "threshold": "density threshold"}


def sweep_figure(study: Study, parameter: str) -> Figure:
    """A panel for each measure, with Table 2's figure for comparison."""
    delta = published("wine", "apc", "delta")[0]
    with drawing(11, 2.9) as figure:
        panels = figure.subplots(1, len(MEASURES), sharex=True)
        for axes, (measure, title) in zip(panels, MEASURES.items(), strict=True):
            values = np.median(study.values(measure)[0], axis=1)
            theirs = published("wine", "apc", "time" if measure == "seconds" else measure)[0]
            axes.plot(SWEEPS[parameter], values, "o-", color=PALETTE[0], ms=3, label="swarmkit")
            axes.axhline(theirs, color=ACCENT, ls="--", lw=1, label="the paper's Table 2")
            axes.set(title=title, xlabel=_AXES[parameter])
            axes.set_ylim(0, 1.15 * np.fmax.reduce(values, initial=theirs))
        panels[0].legend(loc="lower left", frameon=False)
        figure.suptitle(f"APC on wine, at δ = {delta}", x=0.005, ha="left", weight="bold")
    return figure
