"""Clustering a Dask array or frame: search on a sample, then refine and label where the data is."""

from swarmkit.partitioned.passes import PartitionedResult, cluster

__all__ = ["PartitionedResult", "cluster"]
