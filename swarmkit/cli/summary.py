"""A clustering, for a person to read."""

from collections.abc import Iterator

import numpy as np

import swarmkit
from swarmkit.cli import diagnostics
from swarmkit.cli.outcome import CHOOSER, Outcome
from swarmkit.cli.terminal import say, show_table
from swarmkit.columns import Kind
from swarmkit.core.arrays import Array
from swarmkit.core.wording import counted, listing, number_text, printable
from swarmkit.files import Dataset, Model
from swarmkit.files.scaling import FARTHEST
from swarmkit.plots import choice
from swarmkit.plots.figures import objective_name
from swarmkit.plots.profiles import aligned, in_words, percent

MOST_ROWS, MOST_COLUMNS, NAME_WIDTH, MOST_OUTLIERS = 20, 6, 40, 4
SCALES = {
    "standard": "each column standardised to mean 0 and deviation 1 (--scale none keeps its units)",
    "minmax": "each column scaled to run from 0 to 1",
    "common": "one scale for all columns, which keeps their proportions",
    "none": "none: each column counts in its own units",
}
NO_CLUSTERS = """
These rows form one group: nothing in these features divides them into clusters.
You can still cut them into segments of similar rows. Add -k 4 to this command for four,
or -k 2..8 to compare several numbers."""
METRICS = {
    "haversine": "haversine: distances in km along the surface of the Earth",
    "gower": "gower: each number by its range, and each category by whether it is the same",
}
STOPS = {
    "max_evaluations": "all evaluations spent",
    "max_seconds": "time up",
    "no_usable_value": "no usable value seen",
}


def show(outcome: Outcome) -> None:
    data, result = outcome.data, outcome.result
    rows = ("" if data.kept.all() else f"{len(data.X):,} of ") + counted(len(data.kept), "row")
    say(f"{data.table.source}: {rows} in {counted(result.k, 'cluster')}\n")
    show_table(["", ""], _facts(outcome))
    if outcome.comparison:
        _show_comparison(outcome)
    if result.k == 1 and not outcome.k_given:
        say(NO_CLUSTERS)
    else:
        _show_clusters(outcome)
        _show_centers(outcome)
    show_candidates(result)
    say()
    show_table(["Index", "Value", ""], _indices(outcome), "<><")
    if "silhouette" not in outcome.metrics:
        say("--index adds others, such as silhouette.")


def _facts(outcome: Outcome) -> Iterator[tuple[str, str]]:
    data, result = outcome.data, outcome.result
    yield "Features", listing(data.features)
    unused = [name for name, why in data.left_out.items() if why == "text"]
    unused = [name for name in unused if data.kinds[name] in (Kind.CATEGORY, Kind.FLAG)]
    if reasons := data.left_out | {name: str(data.kinds[name]) for name in unused}:
        yield "Left out", listing([f"{name} ({why})" for name, why in reasons.items()])
    if unused:
        yield "", f"--categories brings in {listing(unused)}."
    if result.metric:
        yield "Metric", METRICS.get(str(result.metric), str(result.metric))
    if not result.metric or data.scaling.name != "none":
        shared = "; latitude and longitude share one scale" * (data.scaling.longitude is not None)
        yield "Scaling", SCALES[data.scaling.name] + shared
    yield "Method", method_line(result, outcome.asked, outcome.k_given)
    if outcome.mixture_fits_better:
        yield "", "--optimizer mixture fits these rows far better, with other clusters."
    if outcome.unchanged is not None:
        same = f"{outcome.unchanged:.1%} of the rows"
        yield "Refit", f"{same} are in the cluster that the earlier model gives them"
    unit = " km" * (str(result.metric) == "haversine" and outcome.model.objective == "distance")
    stop = STOPS.get(result.stop_reason, result.stop_reason)
    yield (
        "Result",
        f"{outcome.model.objective} = {number_text(result.value, 10)}{unit} after "
        f"{counted(result.evaluations, 'evaluation')} in "
        f"{number_text(result.seconds, 2)} s ({stop}; seed {result.seed})",
    )
    if not result.feasible:
        yield "Infeasible", "a cluster is empty or a constraint is not met; try a longer search"
    if outcome.outliers.any():
        line = outlier_line(data, outcome.outliers, outcome.model)
        if outcome.weights is not data.weights:
            line += ".\nA row with a wild value has a cluster, but no influence on it."
        yield "Outliers", line


def outlier_line(data: Dataset, outliers: Array, model: Model) -> str:
    """`2 rows: 17 (mass 38,000), 90`, with the value that is beyond its column's limits."""
    flagged, places = np.flatnonzero(outliers), np.flatnonzero(data.kept) + 1
    named = [str(place) for place in places[flagged].tolist()]
    for at, row in enumerate(data.X[flagged[:MOST_OUTLIERS]] if model.outlier_rule else ()):
        lower, upper = model.outlier_rule.limits  # type: ignore[union-attr]
        for axis in np.flatnonzero((row < lower) | (row > upper))[:1]:
            is_clipped = data.scaling.name != "none" and abs(row[axis]) == FARTHEST
            value = "" if is_clipped else f" {data.scaling.restore(row)[axis]:,.8g}"
            named[at] += f" ({printable(data.axes[axis], NAME_WIDTH)}{value})"
    which = f"data row{'s' * (len(named) > 1)} {listing(named, MOST_OUTLIERS)}"
    return f"{counted(len(named), 'row')} far from the rest: {which}"


def method_line(result: swarmkit.ClusterResult, asked: str, k_given: bool) -> str:
    """What ran and why, and how to ask the other question."""
    ran, reason = choice.method_of(result), choice.reason_for(result)
    if reason:
        method = f"{asked}, which chose {ran}: {reason}"
    elif asked == ran:
        method = ran
    elif asked == "auto" and ran == "mixture":
        method = "auto, which chose mixture: it models categories and gaps as they are"
    else:
        method = f"{asked}, which ran {ran}"
        if asked == "auto" and k_given:
            method += f", to minimise {objective_name(result)} for the k given"
    if not k_given:
        return f"{method}.\n-k N gives N clusters."
    if ran == "peaks":
        return f"{method}.\nWith the same -k, auto minimises sse: compact clusters about centres."
    return f"{method}.\nWithout -k, auto finds the number of clusters, of any shape."


def show_candidates(result: swarmkit.ClusterResult) -> None:
    """Why that many clusters, and which other numbers were close."""
    if len(rows := choice.candidates(result)) > 1:
        say()
        show_table(choice.TITLES, map(choice.cells, rows), ">>>")
        say(choice.LEGEND)


def _show_comparison(outcome: Outcome) -> None:
    scores = list(outcome.metrics)
    rows = [
        [
            str(row["k"]),
            number_text(row["value"], 6),
            f"{row['smallest']:,}",
            *(number_text(row[name], 3) for name in scores),
            "best" if row["k"] == outcome.result.k else "",
        ]
        for row in outcome.comparison
    ]
    say()
    show_table(
        ["k", outcome.model.objective, "Smallest", *scores, ""], rows, ">" * (len(scores) + 3)
    )
    say(f"k = {outcome.result.k} has the highest {CHOOSER}, and is described below.")
    if outcome.best_is_at_end:
        k, first = outcome.result.k, outcome.comparison[0]["k"]
        wider = f"2..{k}" if k == first else f"{k}..{2 * k}"
        say(f"The best lies at the end of the range, so one beyond may be better: try -k {wider}.")


def _show_clusters(outcome: Outcome) -> None:
    data, labels, stability = outcome.data, outcome.result.labels, outcome.stability
    titles = ["Cluster", "Rows", "Share", *["Stability"] * (stability is not None)]
    rows = [
        [str(number), f"{size:,}", f"{size / len(labels):.1%}"]
        + ([] if stability is None else [f"{stability[number]:.2f}".replace("nan", "")])
        for number, size in enumerate(outcome.sizes[:MOST_ROWS])
    ]
    if outcome.loads is not None:
        titles.append("Weight")
        for row, load in zip(rows, outcome.loads, strict=False):
            row.append(number_text(load, 6))
    if outcome.result.medoids is not None:
        titles.append("Medoid row")
        for row, number in zip(rows, data.row_numbers[outcome.result.medoids], strict=False):
            row.append(str(number))
    align, has_others = ">" * len(titles), False
    if data.truth is not None:
        titles.append("Commonest class")
        width = len(data.classes) + 1  # the first place counts the rows of no known class
        pairs = np.minimum(labels, len(rows), dtype=np.int64) * width + data.truth + 1
        table = np.bincount(pairs, minlength=(len(rows) + 1) * width).reshape(-1, width)
        for row, counts in zip(rows, table[:-1, 1:], strict=True):
            name = printable(data.classes[counts.argmax()], NAME_WIDTH)
            row.append(f"{name} ({counts.max() / counts.sum():.0%})" if counts.any() else "")
    for number, row in enumerate(rows):
        features, others = outcome.traits(number)
        row.append("\n".join([in_words(features, "\n"), *(f"* {trait}" for trait in others)]))
        has_others |= bool(others)
    say()
    show_table([*titles, "What sets it apart, against all rows"], rows, align)
    if len(rows) < len(outcome.sizes):
        say(f"... and {len(outcome.sizes) - len(rows):,} more clusters")
    if has_others:
        say("* A column that was not used to find the clusters.")
    if stability is not None:
        say("Stability, from 0 to 1, is how well a cluster recurs in random halves of the rows.")
        say(_stability_verdict(stability))


def _stability_verdict(stability: Array) -> str:
    def named(which: Array) -> str:
        numbers = list(map(str, np.flatnonzero(which)))
        return f"cluster{'s' * (len(numbers) > 1)} {listing(numbers, 10)}"

    unstable = stability < diagnostics.DOUBTFUL
    doubtful = (stability < diagnostics.STABLE) & ~unstable
    verdicts = [f"Doubtful (under {diagnostics.STABLE}): {named(doubtful)}."] * bool(doubtful.any())
    if unstable.any():
        verdicts.append(f"Not to be relied on (under {diagnostics.DOUBTFUL}): {named(unstable)}.")
    return " ".join(verdicts) or "All are stable."


def _show_centers(outcome: Outcome) -> None:
    """The longer side of the table runs down the page."""
    data, profiles = outcome.data, outcome.profiles
    centers, k, d = (
        data.scaling.restore(outcome.result.centers),
        outcome.result.k,
        len(profiles.axes),
    )
    by_cluster = k > max(d, MOST_COLUMNS)
    most_clusters, most_features = (MOST_ROWS, MOST_COLUMNS) if by_cluster else (10, MOST_ROWS)
    grid = [["Centre", *map(str, range(min(k, most_clusters))), "All"]]
    places = {name: at for at, name in enumerate(data.axes)}
    for at in np.sort(profiles.most_telling(most_features)):
        axis = profiles.axes[at]
        if axis.level is None:
            values = np.append(centers[:most_clusters, places[axis.column]], profiles.overall[at])
            grid.append([printable(axis.column, NAME_WIDTH), *aligned(values)])
        else:  # shares among the rows that have a level
            values = np.append(profiles.means[:most_clusters, at], profiles.overall[at])
            name = printable(f"{axis.column} = {axis.level}", NAME_WIDTH)
            grid.append([name, *map(percent, values)])
    titles, *rows = zip(*grid, strict=True) if by_cluster else grid
    say()
    show_table(titles, rows, "<" + ">" * len(titles))
    shown = [f"the first {most_clusters} clusters"] * (k > most_clusters)
    shown += ["the features that differ most"] * (d > most_features)
    if shown:
        say(f"These are {' and '.join(shown)}; --json has all.")


def _indices(outcome: Outcome) -> Iterator[tuple[str, str, str]]:
    for name, value in outcome.metrics.items():
        index = swarmkit.index(name)
        meaning = "higher is better" if index.higher_is_better else "lower is better"
        if index.needs_truth:
            meaning += "; agreement with the known classes"
        elif name == "beta" and value >= 1:
            meaning += f"; the clusters account for {1 - 1 / value:.0%} of the variance"
        if name in outcome.sampled:
            meaning += f"; on a sample of {outcome.sampled[name]:,} rows"
        yield name, number_text(value), meaning
