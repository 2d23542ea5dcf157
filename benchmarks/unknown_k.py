"""Clustering without k: accuracy on shapes and tables, and speed on large blobs."""

import warnings

import fast_hdbscan
import genieclust
import numba
import numpy as np
from sklearn.cluster import HDBSCAN, KMeans, MeanShift
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import swarmkit
from benchmarks import drawn
from benchmarks.everything.inputs import blobs
from benchmarks.harness import data_dir, load, section, table, timed

METHODS = [
    "auto",
    "auto, scaled",
    "peaks",
    "HDBSCAN",
    "peaks, told k",
    "Genie, told k",
    "KMeans, told k",
]
BLOBS = (1_000_000, 2, 50, 4.0), (50_000, 10, 10, 7.0), (30_000, 2, 10, 1.0)  # box, bandwidth
HDBSCAN_ROWS = 100_000  # fast_hdbscan takes most of a minute on a million
DRAWS, UNSEEN_SEED = 8, 1000
SHAPES = (
    (100, 2),
    (2_000, 2),
    (8_000, 2),
    (1_000, 1),
    (2_000, 4),
    (8_000, 8),
    (1_000, 64),
    (1_000, 768),
)


def scores(rows, classes):
    """The k that auto finds, and each method's adjusted Rand. Class 0 is noise, and not scored."""
    scored = classes != 0
    k = len(set(classes[scored]))
    result = swarmkit.cluster(rows, seed=0)
    peaks = swarmkit.cluster(rows, optimizer="peaks", seed=0)
    labelings = [
        result.labels,
        swarmkit.cluster(scale(rows), seed=0).labels,
        peaks.labels,
        HDBSCAN(min_cluster_size=15, copy=True).fit_predict(rows),
        peaks.model.cut(k),
        genieclust.Genie(n_clusters=k).fit_predict(rows if rows.shape[1] > 1 else rows * [1, 0]),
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
        """Adjusted Rand against the known classes, on raw features, with one setting for all sets;
        "scaled" standardises them, as the command line does.
        Rows of class 0 are noise and are not scored. HDBSCAN has min_cluster_size=15, and its noise
        counts as one cluster. The constants were chosen with these sets in view.""",
    )
    compare({name: (rows, y.astype(int)) for name, (rows, y) in sets_in("shapes").items()})


def halved(rng, rows, classes):
    kept = rng.choice(len(rows), len(rows) // 2, replace=False)
    return rows[kept], classes[kept]


def held_out():
    section(
        "Drawn anew, without k",
        f"""Mean adjusted Rand on sets from a seed that no constant was chosen with: {DRAWS} of each
        generated kind, and one random half of each of the shapes above. Constants were chosen on
        other draws of the same kinds.""",
    )
    rng = np.random.default_rng(UNSEEN_SEED)
    kinds = {name: [draw(rng) for _ in range(DRAWS)] for name, draw in drawn.KINDS.items()}
    kinds["half of a shape"] = [
        halved(rng, X, y.astype(int)) for X, y in sets_in("shapes").values()
    ]
    means = {
        name: np.mean([scores(*case) for case in sets], axis=0) for name, sets in kinds.items()
    }
    table(
        ["kind", *METHODS], [[name, *(f"{x:z.3f}" for x in row[2:])] for name, row in means.items()]
    )


def small_tables():
    section(
        "Small tables without k",
        """Milliseconds on five overlapping blobs, on one thread, after a warm-up. Both peers are at
        their defaults. fast_hdbscan is left out above 30 features, where it needs pynndescent.""",
    )
    methods = {
        "auto": lambda x: swarmkit.cluster(x, seed=0, threads=1),
        "peaks": lambda x: swarmkit.cluster(x, optimizer="peaks", threads=1),
        "apc": lambda x: swarmkit.cluster(x, optimizer="apc", seed=0, threads=1),
        "HDBSCAN": HDBSCAN(copy=True).fit,
        "fast_hdbscan": lambda x: fast_hdbscan.HDBSCAN().fit(x),
    }

    def cell(name, data):
        if name == "fast_hdbscan" and data.shape[1] > 30:
            return ""
        return 1e3 * timed(lambda: methods[name](data), 3, warm=True)[0]

    tables = {f"{count:,} × {features}": blobs(count, features, 5)[0] for count, features in SHAPES}
    table(
        ["data", *methods], [[size, *(cell(m, X) for m in methods)] for size, X in tables.items()]
    )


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
            "auto": lambda x: swarmkit.cluster(x, seed=0, threads=1).labels,
            "peaks": lambda x: swarmkit.cluster(x, optimizer="peaks", seed=0, threads=1).labels,
            "apc": lambda x: swarmkit.cluster(x, optimizer="apc", seed=0, threads=1).labels,
            f"MeanShift({bandwidth:g})": MeanShift(
                bandwidth=bandwidth, bin_seeding=True
            ).fit_predict,
            "fast_hdbscan": lambda x: fast_hdbscan.HDBSCAN(min_cluster_size=200).fit_predict(
                x[:HDBSCAN_ROWS]
            ),
        }
        for name, method in methods.items():
            method(data[: 25_000 if name in ("auto", "peaks", "apc") else 2_000])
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
    numba.set_num_threads(1)  # for fast_hdbscan
    accuracy()
    held_out()
    small_tables()
    speed()
