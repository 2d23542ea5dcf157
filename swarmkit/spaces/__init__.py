"""The built-in spaces. Each one's operators are in a module beside it, which loads Numba."""

from swarmkit.spaces.box import Box
from swarmkit.spaces.labels import Labels
from swarmkit.spaces.permutation import Permutation
from swarmkit.spaces.variables import Choice, Integer, Real, Variables

__all__ = ["Box", "Choice", "Integer", "Labels", "Permutation", "Real", "Variables"]
