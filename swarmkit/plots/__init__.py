"""Pictures of results. Matplotlib loads with the first figure, and pyplot only to show one."""

from swarmkit.plots.figures import SUFFIXES, convergence, overview, save
from swarmkit.plots.fronts import front_as_html, front_overview, front_table
from swarmkit.plots.notebook import as_html

__all__ = [
    "SUFFIXES",
    "as_html",
    "convergence",
    "front_as_html",
    "front_overview",
    "front_table",
    "overview",
    "save",
]
