"""A clustering, for a person to read."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

import swarmkit
from swarmkit.cli import diagnostics
from swarmkit.cli.outcome import Outcome
from swarmkit.cli.request import Request
from swarmkit.cli.scores import CHOOSES_K
from swarmkit.cli.terminal import say, show_table
from swarmkit.columns import Kind
from swarmkit.core.arrays import Array
from swarmkit.core.wording import counted, listing, number_text, printable
from swarmkit.files import Dataset, Model
from swarmkit.files.scaling import FARTHEST
from swarmkit.plots import choice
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
    "precomputed": "precomputed: the table holds the distances between its rows",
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
    if result.k == 1 and outcome.request.counts == [None]:
        say(NO_CLUSTERS)
    else:
        _show_clusters(outcome)
        if not outcome.request.criterion.is_precomputed:
            _show_centers(outcome)
    show_candidates(result)
    say()
    if outcome.metrics:
        show_table(["Index", "Value", ""], _indices(outcome), "<><")
    if "silhouette" not in outcome.metrics:
        say("--index adds validity indices, such as silhouette.")


def _facts(outcome: Outcome) -> Iterator[tuple[str, str]]:
    data, result = outcome.data, outcome.result
    if not outcome.request.criterion.is_precomputed:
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
    yield "Method", method_line(result, outcome.request)
    if outcome.mixture_fits_better:
        yield "", "--optimizer mixture fits these rows far better, with other clusters."
    if outcome.unchanged is not None:
        same = f"{outcome.unchanged:.1%} of the rows"
        yield "Refit", f"{same} are in the cluster that the earlier model gives them"
    unit = ""
    if str(result.metric) == "haversine" and outcome.model.objective == "distance":
        unit = " km" if data.weights is None else f" km × {outcome.model.weights}"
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
        if outcome.fit.sets_rows_aside:
            line += ".\nA row with a wild value has a cluster, but no influence on it."
        yield "Outliers", line


def outlier_line(data: Dataset, outliers: Array, model: Model) -> str:
    """`2 rows: 17 (mass 38,000), 90`, with the value that is beyond its column's limits."""
    flagged = np.flatnonzero(outliers)
    named = list(map(str, data.row_numbers[flagged].tolist()))
    if model.outlier_rule:
        lower, upper = model.outlier_rule.limits
        for at, row in enumerate(data.X[flagged[:MOST_OUTLIERS]]):
            for axis in np.flatnonzero((row < lower) | (row > upper))[:1]:
                is_clipped = data.scaling.name != "none" and abs(row[axis]) == FARTHEST
                value = "" if is_clipped else f" {data.scaling.restore(row)[axis]:,.8g}"
                named[at] += f" ({printable(data.axes[axis], NAME_WIDTH)}{value})"
    which = f"data row{'s' * (len(named) > 1)} {listing(named, MOST_OUTLIERS)}"
    return f"{counted(len(named), 'row')} far from the rest: {which}"


def method_line(result: swarmkit.ClusterResult, request: Request) -> str:
    """What ran and why, and what giving or leaving out k would do."""
    asked, ran, k_given = str(request.optimizer), choice.method_of(result), request.counts != [None]
    if reason := choice.reason_for(result):
        method = f"{asked}, which chose {ran}: {reason}"
    elif asked == ran:
        method = ran
    elif asked == "auto" and ran == "mixture":
        method = "auto, which chose mixture: it models categories and gaps as they are"
    else:
        method = f"{asked}, which ran {ran}"
        if asked == "auto" and k_given:
            method += f", to minimise {request.criterion.objective_name} for the k given"
    if not k_given:
        return f"{method}.\n-k N gives N clusters."
    if ran == "peaks":
        return f"{method}.\nWith the same -k, auto minimises sse: compact clusters about centres."
    if request.constraints.are_given or request.criterion.medoids:  # which need k
        return f"{method}."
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
    say(f"k = {outcome.result.k} has the highest {CHOOSES_K}, and is described below.")
    if outcome.best_is_at_end:
        k, first = outcome.result.k, outcome.comparison[0]["k"]
        wider = f"2..{k}" if k == first else f"{k}..{2 * k}"
        say(f"The best lies at the end of the range, so one beyond may be better: try -k {wider}.")


def _show_clusters(outcome: Outcome) -> None:
    count = min(outcome.result.k, MOST_ROWS)
    numbers, words = dict(_figures(outcome)), dict(_names(outcome, count))
    traits = list(map(outcome.description.traits, range(count)))
    if outcome.request.criterion.is_precomputed:  # whose columns are no features
        traits.clear()
    else:
        words["What sets it apart, against all rows"] = [
            "\n".join([in_words(features, "\n"), *(f"* {trait}" for trait in others)])
            for features, others in traits
        ]
    rows = itertools.islice(zip(*numbers.values(), *words.values(), strict=False), count)
    say()
    show_table([*numbers, *words], rows, ">" * len(numbers))
    if count < outcome.result.k:
        say(f"... and {outcome.result.k - count:,} more clusters")
    if any(others for _, others in traits):
        say("* A column that was not used to find the clusters.")
    if outcome.stability is not None:
        say("Stability, from 0 to 1, is how well a cluster recurs in random halves of the rows.")
        say(_stability_verdict(outcome.stability))


def _figures(outcome: Outcome) -> Iterator[tuple[str, Iterable[str]]]:
    """The titles and cells of the columns of numbers in the table of clusters."""
    data, result = outcome.data, outcome.result
    yield "Cluster", map(str, range(result.k))
    yield "Rows", map("{:,}".format, outcome.sizes)
    yield "Share", map("{:.1%}".format, outcome.sizes / len(data.X))
    if outcome.stability is not None:
        yield "Stability", (f"{each:.2f}".replace("nan", "") for each in outcome.stability)
    if (loads := outcome.loads) is not None:
        yield "Weight", aligned(loads) if (loads % 1).any() else map("{:,.0f}".format, loads)
    if distances := outcome.distances:
        unit = "km" if str(result.metric) == "haversine" else "distance"
        yield f"Mean {unit}", aligned(distances[0], 2)
        yield "Farthest", aligned(distances[1], 2)
    if result.medoids is not None:
        yield "Medoid row", map(str, data.row_numbers[result.medoids])


def _names(outcome: Outcome, count: int) -> Iterator[tuple[str, list[str]]]:
    """For the first `count` clusters, the medoid's name and the commonest known class."""
    data, result = outcome.data, outcome.result
    if result.medoids is not None and (names := data.row_names) is not None:
        cells = names.gather(result.medoids[:count]).fill_null("")
        yield "Medoid", [printable(name, NAME_WIDTH) for name in cells]
    if data.truth is not None:
        width = len(data.classes) + 1  # the first place counts the rows of no known class
        pairs = np.minimum(result.labels, count, dtype=np.int64) * width + data.truth + 1
        table = np.bincount(pairs, minlength=(count + 1) * width).reshape(-1, width)
        yield "Commonest class", [_commonest(data.classes, row) for row in table[:-1, 1:]]


def _commonest(classes: list[str], counts: Array) -> str:
    name = printable(classes[counts.argmax()], NAME_WIDTH)
    return f"{name} ({counts.max() / counts.sum():.0%})" if counts.any() else ""


def _stability_verdict(stability: Array) -> str:
    unstable = stability < diagnostics.DOUBTFUL
    grades = {
        f"Doubtful (under {diagnostics.STABLE})": (stability < diagnostics.STABLE) & ~unstable,
        f"Not to be relied on (under {diagnostics.DOUBTFUL})": unstable,
    }
    verdicts = [
        f"{grade}: cluster{'s' * (len(numbers) > 1)} {listing(numbers, 10)}."
        for grade, which in grades.items()
        if (numbers := list(map(str, np.flatnonzero(which))))
    ]
    return " ".join(verdicts) or "All are stable."


def _show_centers(outcome: Outcome) -> None:
    """The longer side of the table runs down the page."""
    data, profiles = outcome.data, outcome.description.features
    centers, k, d = data.scaling.restore(outcome.centers), outcome.result.k, len(profiles.axes)
    by_cluster = k > max(d, MOST_COLUMNS)
    most_clusters, most_features = (MOST_ROWS, MOST_COLUMNS) if by_cluster else (10, MOST_ROWS)
    grid = [["Centre", *map(str, range(min(k, most_clusters))), "All"]]
    places = {name: at for at, name in enumerate(data.axes)}
    for at in np.sort(profiles.most_distinctive(most_features)):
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
    cuts = {
        f"the first {most_clusters} clusters": k > most_clusters,
        "the features that differ most": d > most_features,
    }
    if shown := [what for what, is_cut in cuts.items() if is_cut]:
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
