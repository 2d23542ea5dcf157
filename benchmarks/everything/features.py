"""Each kind of clustering and of search, through each interface that offers it."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import swarmkit
from benchmarks.everything.interfaces import by_command
from benchmarks.harness import data_dir, section, table, timed
from swarmkit.sklearn import SwarmClustering

K = 8
NUMBERS, MIXED = ("uci/wine", "mssc/letter"), ("tables/heart-c", "tables/splice")
CLUSTERINGS = {  # a small and a large set, and the keywords of `cluster`
    "mixed table": (MIXED, {}),
    "mixture": (NUMBERS, {"optimizer": "mixture"}),
    "medoids": (NUMBERS, {"medoids": True}),
    "cosine": (NUMBERS, {"metric": "cosine"}),
    "gower": (MIXED, {"metric": "gower"}),
    "capacity": (("uci/wine", "mssc/page-blocks"), {"capacity": 1.1 / K}),  # a share of the rows
    "sparse rows": (("tables/vote", "tables/splice"), {}),
}


def displacement(order):
    return abs(np.diff(order)).sum()


def zdt1(x):
    g = 1 + 9 * x[1:].mean()
    return x[0], g - np.sqrt(x[0] * g)


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def milliseconds(calls):
    """The second of two calls of each. None is an interface that lacks the feature."""
    return ["" if call is None else 1e3 * timed(call, warm=True)[0] for call in calls]


def clustering(feature, name, keywords):
    path = data_dir() / f"{name}.csv"
    rows = pd.read_csv(path).drop(columns="class", errors="ignore")
    shape, keywords = "{:,} × {}".format(*rows.shape), dict(keywords)
    if "capacity" in keywords:
        keywords["capacity"] = round(keywords["capacity"] * len(rows))
    options = [
        f"--{key}" if value is True else f"--{key}={value}" for key, value in keywords.items()
    ]
    options += "--categories", "--columns", f"1..{rows.shape[1]}"
    command = functools.partial(by_command, "cluster", path, "-k", K, "--scale=none", *options)
    if feature == "sparse rows":
        rows, command = sparse.csr_array(pd.get_dummies(rows).to_numpy(float)), None
    function = functools.partial(swarmkit.cluster, rows, K, seed=0, threads=1, **keywords)
    estimator = SwarmClustering(K, random_state=0, threads=1, **keywords)
    return (
        feature,
        shape,
        *milliseconds([function, functools.partial(estimator.fit, rows), command]),
    )


SEARCHES = {  # the optimizer, the function, its space, the objectives and the evaluations
    "permutation of 20": ("auto", displacement, swarmkit.Permutation(20), 1, 3_000),
    "permutation of 500": ("auto", displacement, swarmkit.Permutation(500), 1, 3_000),
    "Pareto, 5 variables": ("auto", zdt1, [(0, 1)] * 5, 2, 3_000),
    "Pareto, 100 variables": ("auto", zdt1, [(0, 1)] * 100, 2, 3_000),
    "surrogate, 2 variables": ("surrogate", rosenbrock, [(-2, 2)] * 2, 1, 60),
    "surrogate, 10 variables": ("surrogate", rosenbrock, [(-2, 2)] * 10, 1, 60),
}


def problem_of(name):
    _, f, space, objectives, _ = SEARCHES[name]
    return swarmkit.FunctionProblem(f, space, objectives=objectives)


def search(name):
    recipe, f, space, objectives, budget = SEARCHES[name]
    limits = {"seed": 0, "max_evaluations": budget}

    def by_function():
        swarmkit.minimize(f, space, recipe, objectives=objectives, threads=1, **limits)

    def by_session():
        for candidates in (
            session := swarmkit.Session(space, recipe, objectives=objectives, **limits)
        ):
            session.tell(list(map(f, candidates)))

    def by_study():
        swarmkit.compare(problem_of(name), recipe, runs=1, workers=1, progress=False, **limits)

    def by_compare_command():
        with tempfile.TemporaryDirectory() as folder:
            script = Path(folder, "mine.py")
            script.write_text(f"from {__name__} import problem_of\nit = problem_of({name!r})")
            options = f"--optimizer={recipe}", f"--max-evaluations={budget}", "--runs=1"
            by_command(
                "compare", f"{script}:it", "-o", Path(folder, "out"), "--workers=1", *options
            )

    return name, budget, *milliseconds([by_function, by_session, by_study, by_compare_command])


def main():
    section(
        "Every feature through every interface",
        f"""Milliseconds of a second call on one thread, with k = {K} on real tables as they are.
        The commands are called in this process. `cluster` also reads the file, and checks, scores
        and describes the clusters; `compare` also draws its report. No file format holds sparse
        rows.""",
    )
    rows = [
        clustering(feature, name, keywords)
        for feature, (names, keywords) in CLUSTERINGS.items()
        for name in names
    ]
    table(["", "table", "`cluster`", "estimator", "command"], rows)
    header = ["", "evaluations", "`minimize`", "`Session`", "`compare`", "command"]
    table(header, map(search, SEARCHES))
