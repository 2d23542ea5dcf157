"""Medoids against FasterPAM and OneBatchPAM, and on the OR-Library's p-median graphs."""

import re

import kmedoids
import numpy as np
from onebatch import OneBatchPAM
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import swarmkit
from benchmarks.harness import data_dir, load, peak_bytes, section, table, timed

SETS = [("u1060", 1_060), ("image2310", 2_310), ("pcb3038", 3_038), ("letter", 3_000)]
SETS += [("pendigit", 10_000)]
COUNTS = 10, 50, 300
MOST_ONEBATCH_ROWS = 100_000  # it holds over 6 GB for a million


def by_matrix(matrix, k, seed=0, **options):
    return swarmkit.cluster(matrix, k, metric="precomputed", seed=seed, threads=1, **options)


def fasterpam_rows(name, count):
    rows = load(f"mssc/{name}")[0][:count]
    matrix = cdist(rows, rows)
    by_matrix(matrix[:50, :50], 3)
    for k in COUNTS:
        # It reads columns, so the transpose, which is the same matrix, is 2 to 5 times as fast.
        runs = [
            timed(lambda s=seed, k=k: kmedoids.fasterpam(matrix.T, k, random_state=s, n_cpu=1))
            for seed in range(10)
        ]
        theirs, best = np.median([run[0] for run in runs]), min(run[1].loss for run in runs)
        ours = [timed(lambda s=seed, k=k: by_matrix(matrix, k, s)) for seed in range(3)]
        gap = np.median([run[1].value for run in ours]) / best - 1
        seconds = np.median([run[0] for run in ours])
        yield name, f"{count:,}", k, f"{gap:+z.3%}", seconds, seconds / theirs


def graph(number):
    """Its shortest paths, and k. Where an edge is listed twice, the last cost holds."""
    (count, _, k), *edges = np.loadtxt(data_dir() / f"pmed/pmed{number}.txt", int)
    costs = np.zeros((count, count))
    for a, b, cost in edges:
        costs[a - 1, b - 1] = costs[b - 1, a - 1] = cost
    return shortest_path(costs), k


def pmed_row():
    listed = re.findall(r"pmed(\d+)\s+(\d+)", (data_dir() / "pmed/pmedopt.txt").read_text())
    optima = {n: int(value) for n, value in listed if (data_dir() / f"pmed/pmed{n}.txt").exists()}
    runs = {n: by_matrix(*graph(n), max_seconds=1, target=value) for n, value in optima.items()}
    missed = [f"pmed{n}" for n, run in runs.items() if run.value > optima[n]]
    seconds = [run.seconds for run in runs.values()]
    return f"{len(runs) - len(missed)} of {len(runs)}", ", ".join(missed), np.median(seconds)


def large_row(count):
    rows = make_blobs(count, 8, centers=30, random_state=0)[0]

    def ours(rows=rows):
        return swarmkit.cluster(rows, 30, medoids=True, seed=0, threads=1)

    ours(rows[:20_000])
    (seconds, result), memory = timed(ours), 1 + peak_bytes(ours) / rows.nbytes
    if count > MOST_ONEBATCH_ROWS:
        return f"{count:,}", "", seconds, "", memory
    theirs, rival = timed(lambda: OneBatchPAM(30, random_state=0, n_jobs=1).fit(rows))
    loss = cdist(rows, rows[rival.medoid_indices_]).min(axis=1).sum()
    return f"{count:,}", f"{result.value / loss - 1:+.2%}", seconds, seconds / theirs, memory


def against_fasterpam():
    section(
        "Medoids",
        """The default on a matrix of Euclidean distances: the median of three seeds, against the
        best loss of ten runs of `kmedoids.fasterpam` and the median time of one.""",
    )
    rows = [row for case in SETS for row in fasterpam_rows(*case)]
    table(["Set", "Rows", "k", "Loss", "Seconds", "Of its time"], rows)


def on_graphs():
    section("The p-median graphs", "A second each, or until the proved optimum.")
    table(["Optima", "Missed", "Median seconds"], [pmed_row()])


def against_onebatch():
    section(
        "Many rows",
        "30 blobs in 8 features against `onebatch`. The peak includes the array itself.",
    )
    rows = [large_row(count) for count in (100_000, 1_000_000)]
    table(["Rows", "Loss", "Seconds", "Of its time", "Peak, in arrays"], rows)


if __name__ == "__main__":
    against_fasterpam()
    on_graphs()
    against_onebatch()
