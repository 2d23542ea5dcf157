"""Every optimizer and objective on every kind of input, and their growth with the rows."""

import functools

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans

import swarmkit
from benchmarks.everything.inputs import blobs, kinds
from benchmarks.harness import peak_bytes, section, study, table, timed

EVALUATIONS = 200
DESCENTS = ["auto", "swap", "kmeans", "hartigan", "constrained_kmeans"]
DENSITIES = ["peaks", "apc", "mixture"]
QUADRATIC = ["average_linkage", "atta_c"]
SEARCHES = [
    *("abc", "aco", "aps", "axes", "cma_es", "de", "ga", "gka", "kga", "knm_pso", "local"),
    *("nelder_mead", "nm_pso", "pso", "sa", "ts"),
    *(f"{name}(form=labels)" for name in ("aco", "ga", "sa", "ts")),
    *(f"{name}(pso, ga)" for name in ("chain", "islands", "portfolio")),
    "memetic(ga, kmeans)",
    "restarts(pso, count=2)",
]
NORMS = {
    "sse": ("sqeuclidean", {}),
    "distance": ("euclidean", {}),
    "minkowski(r=1, p=1)": ("cityblock", {}),
    "minkowski(r=3, p=1)": ("minkowski", {"p": 3}),
    "minkowski(r=1.5, p=1)": ("minkowski", {"p": 1.5}),
}


def measured(inputs, recipes, objective="sse", **budget):
    """The seconds, values and evaluations of one run each, as [recipe, input]. NaN if refused."""
    criterion = swarmkit.objective(objective)
    problems = {name: swarmkit.ClusteringProblem(*case, criterion) for name, case in inputs.items()}
    study(problems, recipes, 1, **budget)  # loads the kernels
    runs = study(problems, recipes, 1, **budget)
    return [runs.values(measure)[..., 0].T for measure in ("seconds", "value", "evaluations")]


def shown(value, pattern=",.0f"):
    return "refuses" if np.isnan(value) else format(value, pattern)


def evaluation_by_scipy(data, k, objective="sse"):
    """The microseconds that a library without kernels spends in its objective alone."""
    (metric, options), rows = NORMS[objective], data.astype(float)
    return 1e6 * timed(lambda: cdist(rows[:k], rows, metric, **options).min(axis=0).sum(), 3)[0]


def fitted(model, data):
    return timed(functools.partial(model.fit, data), repeats=3)


def descents():
    section(
        "Every input: the descents",
        """Milliseconds at the defaults, and in brackets the SSE as a gap to that of KMeans with ten
        starts. k is 10 unless stated. The second to fourth sets have the shape of the first.""",
    )
    inputs = kinds(40_000)
    seconds, values, _ = measured(inputs, DESCENTS)
    rows = {
        f"`{name}`": list(zip(*pair, strict=True))
        for name, *pair in zip(DESCENTS, seconds, values, strict=True)
    }
    for starts in 1, 10:
        fits = (fitted(KMeans(k, n_init=starts, random_state=0), X) for X, k in inputs.values())
        rows[f"KMeans(n_init={starts})"] = [(time, model.inertia_) for time, model in fits]
    bases = [value for _, value in rows["KMeans(n_init=10)"]]

    def cell(outcome, base):
        return f"{1e3 * outcome[0]:,.0f} ({outcome[1] / base - 1:+.1%})"

    table(["", *inputs], [(name, *map(cell, row, bases)) for name, row in rows.items()])


def partitioners():
    section(
        "Every input: densities, mixtures, linkage and sorting ants",
        """Milliseconds at the defaults, with k given. `average_linkage`, `atta_c` and both peers
        go through all pairs of rows, at least on wide data, so the sets are small.""",
    )
    inputs, recipes = kinds(2_000), DENSITIES + QUADRATIC
    seconds = measured(inputs, recipes)[0]
    rows = [
        (f"`{name}`", *map(shown, 1e3 * row)) for name, row in zip(recipes, seconds, strict=True)
    ]
    for name, peer in {
        "HDBSCAN": lambda _: HDBSCAN(copy=False),
        "AgglomerativeClustering": lambda k: AgglomerativeClustering(k, linkage="average"),
    }.items():
        rows.append((name, *(shown(1e3 * fitted(peer(k), X)[0]) for X, k in inputs.values())))
    table(["", *inputs], rows)


def searches():
    section(
        "Every input: the searches",
        f"""Microseconds an evaluation in a run of only {EVALUATIONS}, so that setting up weighs
        heavily. SciPy's row is one evaluation of centres by `cdist`, with no optimizer.""",
    )
    inputs = kinds(10_000)
    seconds, _, evaluations = measured(inputs, SEARCHES, max_evaluations=EVALUATIONS)
    costs = zip(SEARCHES, 1e6 * seconds / evaluations, strict=True)
    rows = [(f"`{name}`", *map(shown, row)) for name, row in costs]
    peer = [shown(evaluation_by_scipy(*case)) for case in inputs.values()]
    table(["", *inputs], [*rows, ("SciPy", *peer)])


def objectives():
    section(
        "Every input: the objectives",
        "Microseconds an evaluation in a run of `pso`, and then for `cdist` alone.",
    )
    inputs, rows = kinds(10_000), []
    for name in NORMS:
        seconds, _, evaluations = measured(inputs, ["pso"], name, max_evaluations=40)
        costs = zip(1e6 * seconds[0] / evaluations[0], inputs.values(), strict=True)
        cells = [f"{ours:,.0f} / {evaluation_by_scipy(*case, name):,.0f}" for ours, case in costs]
        rows.append((f"`{name}`", *cells))
    table(["", *inputs], rows)


def grown(recipe, rows, **options):
    """The seconds and MB of a run on many rows, each beside its multiple of a tenth's."""
    measures = []
    for count in rows // 10, rows:
        data = blobs(count, 8, 5)[0]
        run = functools.partial(swarmkit.cluster, data, 5, recipe, seed=0, threads=1, **options)
        measures.append((timed(run, warm=not measures)[0], peak_bytes(run) / 1e6))
    (seconds, peak), (slower, larger) = measures[1], np.divide(measures[1], measures[0])
    return f"`{recipe}`", f"{rows:,}", seconds, f"{slower:.1f}×", peak, f"{larger:.1f}×"


def growth():
    section(
        "Ten times the rows",
        f"""Five blobs in 8 features. Searches get {EVALUATIONS} evaluations, and the others their
        defaults. The aim is at most 15×, except for {" and ".join(map("`{}`".format, QUADRATIC))},
        which are quadratic by definition. A method that keeps large arrays for each member does
        linear work but can miss it, where those arrays outgrow the CPU's caches.""",
    )
    rows = [grown(recipe, 300_000) for recipe in DESCENTS + DENSITIES]
    rows += [grown(recipe, 100_000, max_evaluations=EVALUATIONS) for recipe in SEARCHES]
    rows += [grown(recipe, 2_000) for recipe in QUADRATIC]
    table(["", "rows", "seconds", "growth", "peak MB", "growth"], rows)


def main():
    descents()
    partitioners()
    searches()
    objectives()
    growth()
