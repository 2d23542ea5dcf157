"""Validity indices. Labels may be of any one type, and −1 is a label like any other.

Pass `noise=-1` to leave out the rows that carry that label.
"""

from swarmkit.metrics.agreement import adjusted_rand, jaccard, nmi, rand
from swarmkit.metrics.density import s_dbw
from swarmkit.metrics.scatter import beta, calinski_harabasz, davies_bouldin
from swarmkit.metrics.silhouettes import silhouette

__all__ = [
    "adjusted_rand", "beta", "calinski_harabasz", "davies_bouldin", "jaccard", "nmi", "rand",
    "s_dbw", "silhouette",
]  # fmt: skip
