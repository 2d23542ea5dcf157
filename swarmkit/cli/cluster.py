"""`swarmkit cluster`: read a file, search, write what was asked for, and report."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

import swarmkit
from swarmkit.cli import image, links, options, terminal
from swarmkit.core.wording import number_text

if TYPE_CHECKING:
    from swarmkit.cli.outcome import Outcome
    from swarmkit.files import Dataset

Count = Annotated[
    str | None,
    Option(
        "-k",
        "--k",
        metavar="N",
        help="The number of clusters, or a range to compare, as in 2..12 [default: found].",
    ),
]
Optimizer = Annotated[
    str, Option(metavar="RECIPE", help="A name from `list`, or a recipe: 'chain(pso, kmeans)'.")
]
Indices = Annotated[
    list[str] | None, Option(metavar="NAME", help="Report this index too, as in silhouette.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the clusters, as .png or .svg.")]
Save = Annotated[Path | None, Option(metavar="MODEL", help="Save a model for `predict`.")]

Checkpoint = Annotated[
    Path | None, Option(metavar="FILE", help="Save the search as it goes; resume if FILE exists.")
]


def cluster(
    source: options.Source,
    k: Count = None,
    optimizer: Optimizer = "auto",
    objective: options.Objective = "sse",
    min_size: links.MinSize = None,
    max_size: links.MaxSize = None,
    must_link: links.MustLink = None,
    cannot_link: links.CannotLink = None,
    seed: options.Seed = 0,
    max_seconds: options.MaxSeconds = None,
    max_evaluations: options.MaxEvaluations = None,
    threads: options.Threads = None,
    scale: options.Scale = "standard",
    position: image.Position = 0.0,
    truth: options.Truth = None,
    columns: options.Columns = None,
    ignore: options.Ignore = None,
    missing: options.Missing = None,
    index: Indices = None,
    output: options.Output = None,
    plot: Plot = None,
    save: Save = None,
    checkpoint: Checkpoint = None,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    skip: options.Skip = 0,
    sheet: options.Sheet = None,
) -> None:
    """Cluster the rows of a table, or the pixels of an image."""
    from swarmkit import files
    from swarmkit.cli import summary
    from swarmkit.cli.outcome import Outcome
    from swarmkit.files.images import WRITTEN, is_image

    counts, indices = _counts(k), index or []
    search: dict[str, Any] = {
        "optimizer": swarmkit.optimizer(optimizer),
        "objective": swarmkit.objective(objective),
        "seed": seed,
        "max_seconds": max_seconds,
        "max_evaluations": max_evaluations,
        "threads": threads,
    }
    suffixes = WRITTEN if is_image(source) else files.TABLE_SUFFIXES
    inputs = [source, *(must_link or ()), *(cannot_link or ())]
    _check_destinations(inputs, output, suffixes, plot, save, checkpoint)
    if save:
        files.Model.check_replaceable(save)
    if is_image(source):
        image.refuse(
            min_size=min_size,
            max_size=max_size,
            must_link=must_link,
            cannot_link=cannot_link,
            scale=scale not in ("standard", "none"),
            truth=truth,
            columns=columns,
            ignore=ignore,
            index=index,
            save=save,
        )
        search |= {"position": position, "checkpoint": checkpoint}
        return image.run(source, counts, search, output, plot, as_json)
    if position:
        raise ValueError("--position is for images")
    with terminal.progress("Reading"):
        data = files.load(
            source,
            truth=truth,
            columns=columns or (),
            ignore=ignore or (),
            missing=missing,
            scale=scale,
            encoding=encoding,
            delimiter=delimiter,
            decimal=decimal,
            header=header,
            skip=skip,
            sheet=sheet,
        )
    for line in data.notes:
        terminal.note(line)
    Outcome.check(data, indices)
    if output:
        files.check_room(data, output)

    search |= {"min_size": min_size, "max_size": max_size}
    search["must_link"] = links.pairs(must_link, data, together=True)
    search["cannot_link"] = links.pairs(cannot_link, data, together=False)
    with links.table_rows(data):
        results, interrupted = _search(data, counts, search, checkpoint)
    outcome = Outcome.of(data, results, str(search["optimizer"]), objective, counts[0], indices)
    try:  # files first, since whatever reads stdout may close it
        _write(outcome, output, plot, save)
    finally:
        if as_json:
            terminal.show_json(outcome.report())
        else:
            summary.show(outcome)
    if interrupted:
        raise Exit(terminal.INTERRUPTED)


def _counts(k: str | None) -> range | list[None]:
    if k is None:
        return [None]
    span = re.fullmatch(r"(\d{1,9})(?:(?:\.\.|-)(\d{1,9}))?", k.strip())
    if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]):
        raise ValueError(f"-k must be a whole number, at least 1, or a range like 2..12, not {k!r}")
    return range(int(span[1]), int(span[2] or span[1]) + 1)


def _check_destinations(
    inputs: list[str],
    output: Path | None,
    kinds: tuple[str, ...],
    plot: Path | None,
    *others: Path | None,
) -> None:
    from swarmkit import files, plots

    taken: list[str | Path] = [*inputs]
    typed = (output, kinds), (plot, plots.SUFFIXES)
    for path, suffixes in *typed, *((other, ()) for other in others):
        if path:
            files.check_destination(path, suffixes, taken)
            taken.append(path)


def _search(
    data: "Dataset", counts: range | list[None], search: dict[str, Any], checkpoint: Path | None
) -> tuple[list[swarmkit.ClusterResult], bool]:
    """A result for each count, and whether Ctrl-C cut that short."""
    results: list[swarmkit.ClusterResult] = []
    try:
        with terminal.progress("Clustering") as advance:
            for k in reversed(counts):  # so that a k that is too large fails at once
                watch = advance and _watcher(advance, k, len(results), len(counts))
                saved = checkpoint
                if checkpoint and len(counts) > 1:
                    saved = checkpoint.with_stem(f"{checkpoint.stem}-k{k}")
                found = swarmkit.cluster(data.X, k, callback=watch, checkpoint=saved, **search)
                results.append(found)
    except KeyboardInterrupt as interruption:
        results += filter(None, [getattr(interruption, "result", None)])
        if not results:
            terminal.note("Interrupted before there was a first answer.")
            raise Exit(terminal.INTERRUPTED) from None
        terminal.note("Interrupted. This is the best so far.")
        return results[::-1], True
    return results[::-1], False


def _watcher(
    advance: terminal.Advance, k: int | None, done: int, runs: int
) -> Callable[[swarmkit.Progress], None]:
    def watch(best: swarmkit.Progress) -> None:
        is_open = best.fraction is None and runs == 1
        label = f"Best {number_text(best.value, 7)}" + (f" for k = {k}" if k else "")
        advance(label, None if is_open else (done + (best.fraction or 0)) / runs)

    return watch


def _write(outcome: "Outcome", output: Path | None, plot: Path | None, save: Path | None) -> None:
    from swarmkit import files, plots

    if output:
        with terminal.progress("Writing"):
            files.write_labelled(outcome.data, outcome.result.labels, output)
    if save:
        outcome.model.save(save)
    if plot:
        plots.save(outcome.figure(), plot)
    terminal.note_written(output, save, plot)
