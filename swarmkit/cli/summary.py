"""A clustering, for a person to read."""

from collections.abc import Iterator

import numpy as np

import swarmkit
from swarmkit.cli.outcome import CHOOSER, Outcome
from swarmkit.cli.terminal import say, show_table
from swarmkit.columns import Kind
from swarmkit.core.arrays import Floats
from swarmkit.core.wording import counted, listing, number_text, printable
from swarmkit.metrics.sampling import sample_of
from swarmkit.plots import choice
from swarmkit.plots.contrast import contrasts, telling_features, traits
from swarmkit.plots.figures import objective_name

MOST_ROWS, MOST_COLUMNS, NAME_WIDTH = 20, 6, 32
SCALES = {
    "standard": "each column standardised to mean 0 and deviation 1 (--scale none keeps its units)",
    "minmax": "each column scaled to run from 0 to 1",
    "none": "none: each column counts in its own units",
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
    show_candidates(result)
    sample = data.X[sample_of(len(data.X), max(1000, 100_000 // len(data.axes)))]
    contrast = contrasts(sample, result.centers)
    _show_clusters(outcome, contrast)
    _show_centers(outcome, contrast)
    say()
    show_table(["Index", "Value", ""], _indices(outcome), "<><")
    if not {"silhouette", "adjusted_rand"} & set(outcome.metrics):
        say(f"--index adds others, such as silhouette{' or adjusted_rand' * bool(data.classes)}.")


def _facts(outcome: Outcome) -> Iterator[tuple[str, str]]:
    data, result = outcome.data, outcome.result
    yield "Features", listing(data.features)
    if data.left_out:
        yield "Left out", listing([f"{name} ({why})" for name, why in data.left_out.items()])
    unused = [name for name, why in data.left_out.items() if why == "text"]
    if unused := [name for name in unused if data.kinds[name] in (Kind.CATEGORY, Kind.FLAG)]:
        yield "", f"--categories brings in {listing(unused)}."
    yield "Scaling", SCALES[data.scaling.name]
    yield "Method", method_line(result, outcome.asked, outcome.k_given)
    stop = STOPS.get(result.stop_reason, result.stop_reason)
    yield (
        "Result",
        f"{outcome.model.objective} = {number_text(result.value, 10)} after "
        f"{counted(result.evaluations, 'evaluation')} in "
        f"{number_text(result.seconds, 2)} s ({stop}; seed {result.seed})",
    )
    if not result.feasible:
        yield "Infeasible", "a cluster is empty or a constraint is not met; try a longer search"


def method_line(result: swarmkit.ClusterResult, asked: str, k_given: bool) -> str:
    """What ran and why, and how to ask the other question."""
    ran = result.optimizer
    method = ran if asked == ran else f"{asked}, which ran {ran}"
    if k_given:
        if asked == "auto":
            method += f", to minimise {objective_name(result)} for the k given"
        if ran == "peaks":
            return (
                f"{method}.\nWith the same -k, auto minimises sse: compact clusters about centres."
            )
        return (
            f"{method}.\nWithout -k, auto finds density peaks: clusters of any shape and number; "
            "--optimizer peaks finds k of them."
        )
    if asked == "auto":
        method += ", to find density peaks and so the number of clusters"
    return f"{method}.\nWith -k N, auto minimises sse: N compact clusters about their centres."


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


def _show_clusters(outcome: Outcome, contrast: Floats) -> None:
    data, labels = outcome.data, outcome.result.labels
    names = [printable(name, NAME_WIDTH) for name in data.axes]
    titles = ["Cluster", "Rows", "Share", "What sets it apart"]
    rows = [
        [str(number), f"{size:,}", f"{size / len(labels):.1%}", traits(contrast[number], names)]
        for number, size in enumerate(outcome.sizes[:MOST_ROWS])
    ]
    if data.truth is not None:
        titles.append("Commonest class")
        width = len(data.classes) + 1  # the first place counts the rows of no known class
        pairs = np.minimum(labels, len(rows), dtype=np.int64) * width + data.truth + 1
        table = np.bincount(pairs, minlength=(len(rows) + 1) * width).reshape(-1, width)
        for row, counts in zip(rows, table[:-1, 1:], strict=True):
            name = printable(data.classes[counts.argmax()], NAME_WIDTH)
            row.append(f"{name} ({counts.max() / counts.sum():.0%})" if counts.any() else "")
    say()
    show_table(titles, rows, ">>>")
    if len(rows) < len(outcome.sizes):
        say(f"... and {len(outcome.sizes) - len(rows):,} smaller clusters")


def _show_centers(outcome: Outcome, contrast: Floats) -> None:
    """The longer side of the table runs down the page."""
    centers = outcome.data.scaling.restore(outcome.result.centers)
    k, d = centers.shape
    by_cluster = k > max(d, MOST_COLUMNS)
    most_clusters, most_features = (MOST_ROWS, MOST_COLUMNS) if by_cluster else (10, 2 * MOST_ROWS)
    shown = np.sort(telling_features(contrast, outcome.sizes, most_features))
    grid = [["Centre", *map(str, range(min(k, most_clusters)))]]
    for at in shown:
        name = printable(outcome.data.axes[at], NAME_WIDTH)
        grid.append([name, *_aligned(centers[:most_clusters, at])])
    titles, *rows = zip(*grid, strict=True) if by_cluster else grid
    say()
    show_table(titles, rows, "<" + ">" * len(titles))
    if k > most_clusters or d > most_features:
        say("These are the largest clusters and the most telling features; --json has all.")


def _aligned(values: Floats) -> list[str]:
    """With equal decimals, and enough of them to tell the values apart."""
    largest, spread = abs(values).max(), np.ptp(values)
    if not 1e-4 <= largest < 1e12:
        return [number_text(value) for value in values]
    scale = min(largest / 10, spread) if spread > 1e-9 * largest else largest / 10
    decimals = int(np.clip(2 - np.floor(np.log10(scale)), 0, 8))
    return [f"{value:z,.{decimals}f}" for value in values]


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
