"""Validity indices. Labels may be of any one type, and −1 is a label like any other.

Pass `noise=-1` to leave out the rows that carry that label.
"""

from swarmkit.metrics.agreement import jaccard, rand
from swarmkit.metrics.density import s_dbw
from swarmkit.metrics.scatter import beta

__all__ = ["beta", "jaccard", "rand", "s_dbw"]
