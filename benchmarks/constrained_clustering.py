"""Clustering under size limits and links, against k-means-constrained."""

import functools
import math

import numpy as np
from k_means_constrained import KMeansConstrained
from sklearn.datasets import load_digits, make_blobs

import swarmkit
from benchmarks.harness import load, section, table, timed
from benchmarks.problems import sse


def limits(data, k, slack):
    even = len(data) / k
    return math.floor(even * (1 - slack)), math.ceil(even * (1 + slack))


def uneven_blobs(rows, features, count):
    shares = np.random.default_rng(0).dirichlet(np.full(count, 2))
    sizes = np.random.default_rng(0).multinomial(rows, shares)
    return make_blobs(list(sizes), features, random_state=0)


def against_the_peer():
    for name, data, k, slack in [
        ("digits", load_digits().data, 10, 0.1),
        ("wbc", load("uci/wbc")[0], 4, 0),
        ("cmc", load("uci/cmc")[0], 6, 0.2),
        ("cloud", load("mssc/cloud")[0], 15, 0.1),
        ("gr202", load("mssc/gr202")[0], 25, 0),
        ("pcb3038", load("mssc/pcb3038")[0], 10, 0),
        ("page-blocks", load("mssc/page-blocks")[0], 5, 0.5),
        ("uneven blobs", uneven_blobs(10_000, 8, 8)[0], 8, 0.1),
    ]:
        least, most = limits(data, k, slack)
        peer = KMeansConstrained(k, least, most, random_state=0)
        peer_seconds, _ = timed(functools.partial(peer.fit, data))
        run = functools.partial(swarmkit.cluster, data, k, min_size=least, max_size=most, threads=1)
        runs = [timed(functools.partial(run, seed=seed)) for seed in range(3)]
        assert all(result.feasible for _, result in runs)
        seconds, value = np.median([(took, result.value) for took, result in runs], axis=0)
        gap = f"{value / sse(data, peer.labels_) - 1:+.3%}"
        shape = f"{len(data):,} × {data.shape[1]}"
        yield (
            name,
            shape,
            k,
            f"{least} to {most}",
            gap,
            seconds,
            peer_seconds,
            peer_seconds / seconds,
        )


def at_scale():
    blobs, truth = uneven_blobs(100_000, 8, 10)
    pairs = np.random.default_rng(0).integers(len(blobs), size=(20_000, 2))
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    square = np.random.default_rng(0).random((100_000, 2))
    for name, data, k, wanted in [
        ("uneven blobs, 9,000 to 11,000", blobs, 10, {"min_size": 9_000, "max_size": 11_000}),
        ("uneven blobs, at most 2,100", blobs, 50, {"max_size": 2_100}),
        ("a uniform square, equal sizes", square, 100, {"min_size": 1_000}),
        ("blobs, 20,000 links", blobs, 10, {"must_link": pairs[same], "cannot_link": pairs[~same]}),
    ]:
        run = functools.partial(swarmkit.cluster, data, k, seed=0, threads=1, **wanted)
        seconds, result = timed(run)
        yield name, k, result.feasible, result.value, seconds


if __name__ == "__main__":
    warming = uneven_blobs(20_000, 40, 3)[0]
    swarmkit.cluster(warming, 3, min_size=6_000, must_link=[(0, 1)], max_evaluations=100)
    KMeansConstrained(3, 30).fit(warming[:100])
    section(
        "Size limits",
        """`cluster` and `KMeansConstrained` at their defaults, on raw features and one thread.
        Ours is the median of three seeds. The peer's SSE is taken about its clusters' means.""",
    )
    header = ["data", "size", "k", "sizes", "SSE against the peer", "s", "peer s", "times as fast"]
    table(header, against_the_peer())
    section("100,000 rows under constraints", "`cluster` at its defaults, on one thread.")
    table(["case", "k", "feasible", "SSE", "s"], at_scale())
