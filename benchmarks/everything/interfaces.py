"""One job through the function, the estimator and the command line."""

import contextlib
import functools
import io
import tempfile
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from typer.main import get_command

import swarmkit
from benchmarks.everything.inputs import blobs
from benchmarks.harness import section, table, timed
from swarmkit.cli.app import app
from swarmkit.sklearn import SwarmClustering

COMMAND = get_command(app)
SHAPES = [(200, 4, 3), (500_000, 16, 20), (10_000, 768, 20)]


def by_command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        COMMAND(list(map(str, arguments)), standalone_mode=False)


def fit_times(data, k, path):
    np.save(path, data)
    calls = [
        functools.partial(swarmkit.cluster, data, k, seed=0, threads=1),
        functools.partial(SwarmClustering(k, random_state=0, threads=1).fit, data),
        functools.partial(by_command, "cluster", path, "-k", k, "--scale=none", "--threads=1"),
        functools.partial(KMeans(k, random_state=0).fit, data),
    ]
    repeats = 3 if data.size > 10_000 else 30
    rounds = [[1e3 * timed(call)[0] for call in calls] for _ in range(repeats)]
    function, estimator, *others = np.min(rounds, axis=0)
    return function, estimator, f"{estimator / function - 1:+.0%}", *others


def methods(data, k):
    models = SwarmClustering(k, random_state=0, threads=1), KMeans(k, random_state=0)
    for model in models:
        model.fit(data[:2_000])
    for name in "predict", "transform", "score":
        calls = [functools.partial(getattr(model, name), data) for model in models]
        yield " / ".join(f"{1e3 * timed(call, 9, warm=True)[0]:.3g}" for call in calls)


def main():
    fits, uses = [], []
    with tempfile.TemporaryDirectory() as folder:
        for rows, features, k in SHAPES:
            name, data = f"{rows:,} × {features}, k = {k}", blobs(rows, features, k)[0]
            fits.append((name, *fit_times(data, k, Path(folder, "data.npy"))))
            uses.append((name, *methods(data, k)))
    section(
        "Every interface",
        """Milliseconds for `auto` on one thread: the least of 3, or of 30 on small data. The
        estimator should add under 10% on large data. The command, called in this process, also
        reads a .npy file, scores the clusters and describes them. The second table has the
        estimator's other methods, and then those of KMeans: the median of 9.""",
    )
    table(["", "`cluster`", "estimator", "added", "command", "KMeans"], fits)
    table(["", "`predict`", "`transform`", "`score`"], uses)
