"""Clustering without k: accuracy on shapes and tables, and speed on large blobs."""

import warnings

import fast_hdbscan
import genieclust
import numpy as np
from sklearn.cluster import HDBSCAN, KMeans, MeanShift
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import swarmkit
from benchmarks.harness import data_dir, load, section, table, timed

METHODS = ["peaks", "HDBSCAN", "peaks, told k", "Genie, told k", "KMeans, told k"]
BLOBS = (1_000_000, 2, 50, 4.0), (50_000, 10, 10, 7.0), (30_000, 2, 10, 1.0)  # box, bandwidth
HDBSCAN_ROWS = 100_000  # fast_hdbscan takes most of a minute on a million


def scores(rows, classes):
    """The k that peaks finds, and each method's adjusted Rand. Class 0 is noise, and not scored."""
    scored = classes != 0
    k = len(set(classes[scored]))
    result = swarmkit.cluster(rows, seed=0)
    labelings = [
        result.labels,
        HDBSCAN(min_cluster_size=15, copy=True).fit_predict(rows),
        result.model.cut(k),
        genieclust.Genie(n_clusters=k).fit_predict(rows),
        KMeans(k, n_init=10, random_state=0).fit_predict(rows),
    ]
    return [k, result.k, *(adjusted_rand_score(classes[scored], x[scored]) for x in labelings)]


def compare(sets):
    found = {name: scores(rows, classes) for name, (rows, classes) in sets.items()}
    found["**mean**"] = ["", "", *np.mean([row[2:] for row in found.values()], axis=0)]
    rows = [[name, *row[:2], *(f"{x:z.3f}" for x in row[2:])] for name, row in found.items()]
    table(["set", "classes", "k found", *METHODS], rows)


def sets_in(folder):
    paths = sorted((data_dir() / folder).glob("*.csv"))
    return {path.stem: load(f"{folder}/{path.stem}") for path in paths}


def accuracy():
    section(
        "Shapes without k",
        """Adjusted Rand against the known classes, on raw features, with one setting for all sets.
        Rows of class 0 are noise and are not scored. HDBSCAN has min_cluster_size=15, and its noise
        counts as one cluster. The constants of peaks were chosen with these sets in view, along
        with their subsamples, the tables below and generated data.""",
    )
    compare({name: (rows, y.astype(int)) for name, (rows, y) in sets_in("shapes").items()})
    section("Tables without k", "The same, on standardised features; digits is left in its units.")
    tables = {
        name: (scale(rows), np.unique(classes, return_inverse=True)[1] + 1)
        for name, (rows, classes) in sets_in("uci").items()
    }
    digits = load_digits()
    compare(tables | {"digits": (digits.data, digits.target + 1)})


def speed():
    section(
        "Large blobs without k",
        f"""Twelve blobs from make_blobs, on one thread, after a warm-up. MeanShift has
        bin_seeding=True and a wide bandwidth, which is quick, that still finds every blob.
        fast_hdbscan is given only the first {HDBSCAN_ROWS:,} rows. In the last set the blobs
        overlap, some pairs being only 2.2σ apart.""",
    )
    rows = []
    for count, features, box, bandwidth in BLOBS:
        data, classes = make_blobs(
            count, features, centers=12, center_box=(-box, box), random_state=0
        )
        methods = {
            "peaks": lambda x: swarmkit.cluster(x, seed=0, threads=1).labels,
            "apc": lambda x: swarmkit.cluster(x, optimizer="apc", seed=0, threads=1).labels,
            f"MeanShift({bandwidth:g})": MeanShift(
                bandwidth=bandwidth, bin_seeding=True
            ).fit_predict,
            "fast_hdbscan": lambda x: fast_hdbscan.HDBSCAN(min_cluster_size=200).fit_predict(
                x[:HDBSCAN_ROWS]
            ),
        }
        for name, method in methods.items():
            method(data[: 25_000 if name in ("peaks", "apc") else 2_000])
            seconds, labels = timed(lambda method=method, data=data: method(data))
            agreement = adjusted_rand_score(classes[: len(labels)], labels)
            rows.append(
                [
                    f"{len(labels):,} × {features}",
                    name,
                    seconds,
                    labels.max() + 1,
                    f"{agreement:.4f}",
                ]
            )
    table(["data", "method", "seconds", "k", "adjusted Rand"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    accuracy()
    speed()
