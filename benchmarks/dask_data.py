"""Clustering an array that is four times the memory of a Dask cluster's workers."""

import resource

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import swarmkit
from benchmarks.harness import section, table, timed

WORKERS, MEMORY_LIMIT = 2, 500_000_000
FEATURES, K, PARTITION_ROWS = 16, 50, 200_000
PARTITIONS = -(-4 * WORKERS * MEMORY_LIMIT // (8 * FEATURES * PARTITION_ROWS))


def partition(block_id: tuple[int, int]) -> np.ndarray:
    """Overlapping groups, with only some of them in each partition, as in data sorted by time."""
    centers = np.random.default_rng(0).normal(scale=0.4, size=(80, FEATURES))
    rng = np.random.default_rng([1, block_id[0]])
    rows = rng.random((PARTITION_ROWS, FEATURES))
    rows += centers[rng.choice(rng.permutation(80)[:10], PARTITION_ROWS)]
    return rows


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def main() -> None:
    chunks = (PARTITION_ROWS,) * PARTITIONS, (FEATURES,)
    data = da.map_blocks(partition, chunks=chunks, meta=np.empty((0, 0)))
    section(
        "Data larger than memory",
        f"""{len(data):,} × {FEATURES} float64 ({data.nbytes / 1e9:.1f} GB), made afresh for each
        pass, in {K} clusters on {WORKERS} one-thread Dask workers limited to
        {MEMORY_LIMIT / 1e6:.0f} MB each; then the same array in one process on {WORKERS} threads.
        The target is an SSE within 0.5% of that.""",
    )
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=WORKERS, memory_limit=MEMORY_LIMIT, **local) as cluster,
        Client(cluster) as client,
    ):
        swarmkit.cluster(data[: 2 * PARTITION_ROWS], K, seed=0)  # loads the kernels
        seconds, spread = timed(lambda: swarmkit.cluster(data, K, seed=0))
        worker, own = max(client.run(peak_memory).values()), peak_memory()
    whole = np.empty(data.shape)
    da.store(data, whole, lock=False)
    local_seconds, gathered = timed(lambda: swarmkit.cluster(whole, K, seed=0, threads=WORKERS))
    gap = f"{spread.value / gathered.value - 1:+.3%}"
    table(
        ["", "SSE", "Gap", "Seconds", "Reads of the data", "Peak MB: a worker, the caller"],
        [
            (
                "Dask",
                spread.value,
                gap,
                seconds,
                1 + spread.passes,
                f"{worker / 1e6:.0f}, {own / 1e6:.0f}",
            ),
            ("In memory", gathered.value, "", local_seconds, "", f"{peak_memory() / 1e6:,.0f}"),
        ],
    )


if __name__ == "__main__":
    main()
