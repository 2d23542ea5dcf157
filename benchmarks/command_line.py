"""The command line and its files, beside a pandas + KMeans script."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("POLARS_MAX_THREADS", "1")

import numpy as np
import pandas as pd
import polars as pl
from sklearn.datasets import load_wine, make_blobs
from typer.main import get_command

import swarmkit
from benchmarks.harness import data_dir, hold_pandas_to_one_thread, section, table, timed
from swarmkit import files
from swarmkit.cli.app import app

ROWS, FEATURES, K = 1_000_000, 16, 50
SCRIPT = """
import sys, pandas
from {}
frame = pandas.read_csv(sys.argv[1])
X, k = frame.drop(columns=["kind", "class"], errors="ignore"), int(sys.argv[2])
numbers = X.select_dtypes("number")
X[numbers.columns] = (numbers - numbers.mean()) / numbers.std()
frame["cluster"] = {}
frame.to_csv("out.csv", index=False)
"""
KMEANS = "sklearn.cluster import KMeans", "KMeans(k, random_state=0).fit_predict(X)"
MIXTURE = "sklearn.mixture import GaussianMixture as M"
FEATURES_AND_PEERS = {  # a small and a large table, k, keywords of `cluster`, and the peer
    "k-means": (("uci/wine", "mssc/letter"), 8, {}, KMEANS),
    "without k": (
        ("uci/wine", "mssc/pendigit"),
        0,
        {},
        ("sklearn.cluster import HDBSCAN", "HDBSCAN(copy=False).fit_predict(X)"),
    ),
    "mixture": (
        ("uci/wine", "mssc/letter"),
        8,
        {"optimizer": "mixture"},
        (MIXTURE, "M(k, random_state=0).fit_predict(X)"),
    ),
    "categories": (
        ("tables/heart-c", "tables/splice"),
        3,
        {},
        (MIXTURE, "M(k, covariance_type='diag').fit_predict(pandas.get_dummies(X).fillna(0))"),
    ),
    "medoids": (("uci/wine", "mssc/letter"), 8, {"medoids": True}, KMEANS),
    "cosine": (
        ("uci/wine", "mssc/letter"),
        8,
        {"metric": "cosine"},
        (KMEANS[0], "KMeans(k).fit_predict(X.div((X**2).sum(axis=1) ** 0.5, axis=0))"),
    ),
}
# A child inherits its parent's peak, so a small process in between takes the measure.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments: object, **environment: str) -> np.ndarray:
    """The seconds and the peak MB of a Python process."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    output = subprocess.check_output(command, env=os.environ | environment)
    return np.array(output.split(), float) / (1, 1e6 if sys.platform == "darwin" else 1e6 / 1024)


def ours(path: str, k: int, *options: str, **environment: str) -> np.ndarray:
    arguments = "cluster", path, *(["-k", k] if k else []), "--output", "out.csv", *options
    return process("-m", "swarmkit", *arguments, **environment)


def theirs(path: str, k: int, method: tuple[str, str] = KMEANS) -> np.ndarray:
    return process("-c", SCRIPT.format(*method), path, k)


def start_up() -> None:
    section(
        "Command line: a small file",
        """`swarmkit cluster wine.csv -k 3 --output out.csv` as a new process, beside a script that
        does the same with pandas and KMeans. Median of 3 when warm; a first run has an empty
        cache.""",
    )
    script = np.median([theirs("wine.csv", 3)[0] for _ in range(3)])
    rows = [("pandas + KMeans", script, 1.0)]
    for options in (), ("--truth", "kind"), ("--optimizer", "abc"):
        warm = np.median([ours("wine.csv", 3, *options)[0] for _ in range(4)][1:])
        rows.append((" ".join(["swarmkit", *options]), warm, warm / script))
    for k, name in (3, "first run"), (0, "first run without k"):
        first = ours("wine.csv", k, NUMBA_CACHE_DIR=str(Path(f"cache{k}").resolve()))[0]
        rows.append((f"swarmkit, {name}", first, first / script))
    table(["command", "seconds", "× the script"], rows)


def features(folder: Path) -> None:
    section(
        "Command line: each feature on real tables",
        """Seconds of a new process that reads, standardises, clusters and writes, the lesser of
        two. Both scripts use pandas. The peers are KMeans, HDBSCAN without k, and GaussianMixture,
        which gets indicators for categories. scikit-learn has no medoids, so KMeans stands in. Only
        the command also checks, scores and describes the clusters.""",
    )
    rows = []
    for feature, (names, k, keywords, peer) in FEATURES_AND_PEERS.items():
        options = [f"--{key}" + ("" if on is True else f"={on}") for key, on in keywords.items()]
        own = "swarmkit import cluster", f"cluster(X, k or None, seed=0, **{keywords}).labels"
        for name in names:
            path = str(folder / f"{name}.csv")
            truth = ["--ignore=class"] if "class" in pd.read_csv(path, nrows=0) else []
            arguments = [*options, *truth, "--categories", "--scale=standard"]
            turns = [
                [ours(path, k, *arguments)[0], theirs(path, k, own)[0], theirs(path, k, peer)[0]]
                for _ in range(2)
            ]
            rows.append((feature, Path(name).name, *np.min(turns, axis=0)))
    table(["", "table", "command", "script with `cluster`", "script with scikit-learn"], rows)


def large_file() -> None:
    section(
        "Command line: 1,000,000 × 16 in CSV",
        f"""{K} blobs, six decimals. Peak memory is of the whole command, less its peak on a tiny
        file, in multiples of the float64 array. Both read and write on one thread, except that
        pandas may use more within the whole command.""",
    )
    hold_pandas_to_one_thread()
    read, data = timed(lambda: files.load("large.csv"), 3)
    labels = np.zeros(ROWS, np.int32)
    write, _ = timed(lambda: files.write_labelled(data, labels, "out.csv"))
    peer_read, frame = timed(lambda: pd.read_csv("large.csv"), 3)
    peer_write, _ = timed(lambda: frame.assign(cluster=labels).to_csv("out.csv", index=False))
    ours("large.csv", K)  # large data has kernels of its own to compile
    rows = []
    for name, run, times in (
        ("swarmkit", ours, (read, write)),
        ("pandas + KMeans", theirs, (peer_read, peer_write)),
    ):
        (seconds, peak), (_, floor) = run("large.csv", K), run("wine.csv", 3)
        rows.append((name, *times, sum(times), seconds, (peak - floor) * 1e6 / data.X.nbytes))
    table(["", "read, s", "write, s", "both, s", "whole command, s", "peak, arrays"], rows)


def overhead() -> None:
    section(
        "Command line: what it adds to `cluster`",
        """The same file. What the command takes beyond reading, scaling and the search (outliers,
        stability, indices and the summary) is set against the search. Median of 5.""",
    )
    reading, data = timed(lambda: files.load("large.csv", scale="standard"), 5)
    own, _ = timed(lambda: swarmkit.cluster(data.X, K, seed=0), 5)
    command, arguments = get_command(app), ["cluster", "large.csv", "-k", str(K)]
    with contextlib.redirect_stdout(io.StringIO()):
        whole, _ = timed(lambda: command(arguments, standalone_mode=False), 5)
    added = whole - reading - own
    table(["cluster, s", "added, s", "added"], [(own, added, f"{added / own:.0%}")])


def main() -> None:
    data = data_dir().resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        wine = load_wine(as_frame=True)
        wine.data.assign(kind=wine.target_names[wine.target]).to_csv("wine.csv", index=False)
        X = make_blobs(ROWS, FEATURES, centers=K, random_state=0)[0]
        pl.DataFrame(X.round(6), [f"x{n}" for n in range(FEATURES)]).write_csv("large.csv")
        start_up()
        features(data)
        large_file()
        overhead()


if __name__ == "__main__":
    main()
