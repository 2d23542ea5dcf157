"""Validity indices, and indicators of Pareto fronts.

Labels may be of any one type, and −1 is a label like any other. Pass `noise=-1` to leave
out the rows that carry that label.
"""

from swarmkit.core.fronts.indicators import hypervolume, igd_plus
from swarmkit.metrics.agreement import adjusted_rand, jaccard, rand
from swarmkit.metrics.density import s_dbw
from swarmkit.metrics.scatter import beta

__all__ = ["adjusted_rand", "beta", "hypervolume", "igd_plus", "jaccard", "rand", "s_dbw"]
