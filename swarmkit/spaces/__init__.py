"""The built-in spaces. Each one's operators are in a module beside it, which loads Numba."""

from swarmkit.spaces.box import Box
from swarmkit.spaces.labels import Labels
from swarmkit.spaces.permutation import Permutation

__all__ = ["Box", "Labels", "Permutation"]
