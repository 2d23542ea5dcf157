"""`swarmkit cluster`: read a file, search, write what was asked for, and report."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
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
Threads = Annotated[int | None, Option(metavar="N", help="Threads to search on [default: all].")]


@attrs.frozen
class Destinations(options.Group):
    output: options.Output = None
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the clusters, as .png or .svg.")
    ] = None
    save: Annotated[Path | None, Option(metavar="MODEL", help="Save a model for `predict`.")] = None
    checkpoint: Annotated[
        Path | None,
        Option(metavar="FILE", help="Save the search as it goes; resume if FILE exists."),
    ] = None

    def check(self, inputs: list[str], output_suffixes: tuple[str, ...]) -> None:
        """Refuse, before any work, one that cannot be written or would overwrite another file."""
        from swarmkit import files, plots

        taken: list[str | Path] = [*inputs]
        suffixes = {"output": output_suffixes, "plot": plots.SUFFIXES}
        for name, path in self.keywords().items():
            if path:
                files.check_destination(path, suffixes.get(name, ()), taken)
                taken.append(path)
        if self.save:
            files.Model.check_replaceable(self.save)

    def write(self, outcome: "Outcome") -> None:
        from swarmkit import files, plots

        if self.output:
            with terminal.progress("Writing"):
                files.write_labelled(outcome.data, outcome.result.labels, self.output)
        if self.save:
            outcome.model.save(self.save)
        if self.plot:
            plots.save(outcome.figure(), self.plot)
        terminal.note_written(self.output, self.save, self.plot)


def cluster(
    source: options.Source,
    *,
    k: Count = None,
    optimizer: Optimizer = "auto",
    search: options.Search,
    threads: Threads = None,
    rules: links.Rules,
    features: options.Features,
    position: image.Position = 0.0,
    index: options.Indices = None,
    to: Destinations,
    as_json: options.Json = False,
    layout: options.Layout,
) -> None:
    """Cluster the rows of a table, or the pixels of an image."""
    from swarmkit import files
    from swarmkit.cli import summary
    from swarmkit.cli.outcome import Outcome
    from swarmkit.files.images import WRITTEN, is_image

    counts, indices = _counts(k), options.index_names(index)
    method, objective = swarmkit.optimizer(optimizer), swarmkit.objective(search.objective)
    settings = search.keywords() | {"optimizer": method, "objective": objective, "threads": threads}
    to.check([source, *rules.files()], WRITTEN if is_image(source) else files.TABLE_SUFFIXES)
    if is_image(source):
        image.refuse(**rules.keywords(), **features.keywords(), index=index, save=to.save)
        settings |= {"position": position, "checkpoint": to.checkpoint}
        return image.run(source, counts, settings, to.output, to.plot, as_json)
    if position:
        raise ValueError("--position is for images")

    with terminal.progress("Reading"):
        data = features.load(source, layout)
    for line in data.notes:
        terminal.note(line)
    Outcome.check(data, indices)
    if to.output:
        files.check_room(data, to.output)
    settings["sample_weight"] = data.weights
    with rules.on(data) as constraints:
        results, interrupted = _search(data, counts, settings | constraints, to.checkpoint)
    outcome = Outcome.of(data, results, str(method), search.objective, k is not None, indices)
    try:  # files first, since whatever reads stdout may close it
        to.write(outcome)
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


def _search(
    data: "Dataset", counts: range | list[None], settings: dict[str, Any], checkpoint: Path | None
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
                found = swarmkit.cluster(data.X, k, callback=watch, checkpoint=saved, **settings)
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
