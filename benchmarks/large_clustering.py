"""`auto` on large data, against KMeans, MiniBatchKMeans and faiss."""

import functools

import faiss
import numpy as np
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

import swarmkit
from benchmarks.harness import peak_bytes, section, table, timed
from benchmarks.problems import sse


def by_faiss(data, k):
    rows = data.astype(np.float32, copy=False)
    model = faiss.Kmeans(rows.shape[1], k, seed=0)
    model.train(rows)
    return model.assign(rows)[1]


PEERS = {
    "KMeans": lambda data, k: KMeans(k, random_state=0).fit(data).labels_,
    "MiniBatchKMeans": lambda data, k: MiniBatchKMeans(k, random_state=0).fit(data).labels_,
    "faiss": by_faiss,
}
HELD = "swarmkit, given faiss's time"


def cases():
    """Each case's name, rows, k and planted labels, if it has any."""
    rng = np.random.default_rng(0)
    data, planted = make_blobs(1_000_000, 16, centers=50, cluster_std=2.5, random_state=0)
    yield "1,000,000 × 16 in 50 blobs", data, 50, planted
    data, planted = make_blobs(100_000, 768, centers=256, cluster_std=6, random_state=0)
    data = data.astype(np.float32)
    yield "100,000 × 768 in 256 blobs, float32", data, 256, planted
    yield "1,000,000 × 2 uniform, k = 100", rng.random((1_000_000, 2)), 100, None
    yield "1,000,000 × 8 uniform, k = 100", rng.random((1_000_000, 8)), 100, None
    yield "100,000 × 4 normal, k = 1,000", rng.normal(size=(100_000, 4)), 1000, None


def mean_sse(data, runs):
    return np.mean([sse(data, result.labels) for _, result in runs])


def contest(name, data, k, planted):
    run = functools.partial(swarmkit.cluster, data, k)
    singly, doubly = (
        [timed(functools.partial(run, seed=seed, threads=threads)) for seed in range(3)]
        for threads in (1, 2)
    )
    one, two = (np.median([seconds for seconds, _ in runs]) for runs in (singly, doubly))
    found = {"swarmkit": (one, mean_sse(data, singly))}
    for peer, fit in PEERS.items():
        seconds, labels = timed(functools.partial(fit, data, k))
        found[peer] = seconds, sse(data, labels)
    limit = found["faiss"][0]
    if one > limit:
        held = [
            timed(functools.partial(run, seed=s, threads=1, max_seconds=limit)) for s in range(3)
        ]
        found[HELD] = np.median([seconds for seconds, _ in held]), mean_sse(data, held)
    base = found["KMeans"][1] if planted is None else sse(data, planted)
    times = [
        (name, method, seconds, seconds / one, f"{value / base - 1:+.2%}")
        for method, (seconds, value) in found.items()
    ]
    return times, (name, two, one / two, peak_bytes(run) / data.nbytes)


@threadpool_limits.wrap(1)
def main():
    times, resources = zip(*(contest(*case) for case in cases()), strict=True)
    section(
        "Large data",
        """Every method at its defaults on one thread, from the array to a label for each row. The
        SSE is that of the labels, as a gap to the planted partition's or, where there is none, to
        KMeans'. swarmkit has the median time and mean SSE of three seeds; each peer runs once.
        Where faiss is the quicker, swarmkit also runs with that time as its `max_seconds`.""",
    )
    table(
        ["data", "method", "seconds", "× swarmkit's", "SSE"],
        [row for rows in times for row in rows],
    )
    table(
        ["data", "seconds on two threads", "speed-up", "peak memory added, × the array's"],
        resources,
    )


if __name__ == "__main__":
    main()
