"""Every validity index, beside the nearest that scikit-learn has."""

import functools

import numpy as np
from sklearn import metrics

import swarmkit
from benchmarks.everything.inputs import blobs
from benchmarks.harness import section, table, timed

PEERS = {
    "rand": metrics.rand_score,
    "jaccard": metrics.pair_confusion_matrix,
    "adjusted_rand": metrics.adjusted_rand_score,
    "nmi": metrics.normalized_mutual_info_score,
    "beta": metrics.calinski_harabasz_score,
    "calinski_harabasz": metrics.calinski_harabasz_score,
    "davies_bouldin": metrics.davies_bouldin_score,
    "s_dbw": metrics.davies_bouldin_score,
    "silhouette": metrics.silhouette_score,
}
SHAPES = [(200, 4, 3), (50_000, 16, 10), (500_000, 16, 10), (5_000, 768, 10), (20_000, 8, 500)]
MOST_FOR_PAIRS = 2_000


def contest(name, data, labels):
    index = swarmkit.index(name)
    if name == "silhouette":
        data, labels = data[:MOST_FOR_PAIRS], labels[:MOST_FOR_PAIRS]
    truth = np.where(np.arange(len(labels)) % 5, labels, labels[::-1])
    reference = truth if index.needs_truth else data
    calls = (functools.partial(score, reference, labels) for score in (index, PEERS[name]))
    return " / ".join(f"{1e3 * timed(call, 3)[0]:.3g}" for call in calls)


def main():
    section(
        "Every index",
        f"""Milliseconds, the median of 3, and then scikit-learn's. It has no S_Dbw, which stands
        beside a cheaper index. The silhouette is quadratic by definition, and gets the first
        {MOST_FOR_PAIRS:,} rows.""",
    )
    sets = {f"{n:,} × {d}, k = {k}": blobs(n, d, k) for n, d, k in SHAPES}
    rows = [
        (f"`{name}`", f"`{peer.__name__}`", *(contest(name, *case) for case in sets.values()))
        for name, peer in PEERS.items()
    ]
    table(["", "peer", *sets], rows)
