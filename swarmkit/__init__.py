"""Metaheuristic clustering and optimisation."""

import lazy_loader

from swarmkit.core import display

# The public names are listed in __init__.pyi. Each is imported on first use, so that the command
# line is ready for Ctrl-C before NumPy loads, and Numba, Polars and Matplotlib load only if needed.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
_MODULES = "files", "kernels", "metrics", "plots", "problems", "sklearn", "studies", "testing"
__all__ = [name for name in _names if name not in _MODULES]

display.load_renderer = lambda: __getattr__("plots")
