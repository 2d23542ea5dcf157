"""`swarmkit cluster`: read a file, search, write what was asked for, and report."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import attrs
from typer import Exit, Option

from swarmkit.cli import image, options, terminal
from swarmkit.cli.constraints import Constraints
from swarmkit.cli.criterion import Criterion

if TYPE_CHECKING:
    from swarmkit.cli.outcome import Outcome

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
    str | None,
    Option(
        metavar="RECIPE",
        help="A name from `list`, or a recipe such as 'chain(pso, kmeans)' [default: auto].",
    ),
]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to search on [default: all].")]
Init = Annotated[
    Path | None,
    Option(metavar="MODEL", help="Cluster as for this saved model, and keep its cluster numbers."),
]
FitOutliers = Annotated[
    bool | None,
    Option(
        "--fit-outliers/--no-fit-outliers",
        help="Whether rows with a wild value count in the fit [default: only with --scale none].",
    ),
]
Resamples = Annotated[
    int | None,
    Option(metavar="N", min=0, help="Refits that measure stability [default: up to 8]."),
]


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
                labels, outliers = outcome.result.labels, outcome.outliers
                files.write_labelled(outcome.data, labels, self.output, outliers)
        if self.save:
            outcome.model.save(self.save)
        if self.plot:
            plots.save(outcome.figure(), self.plot)
        terminal.note_written(self.output, self.save, self.plot)


def cluster(
    source: options.Source,
    *,
    k: Count = None,
    optimizer: Optimizer = None,
    search: options.Search,
    criterion: Criterion,
    init: Init = None,
    threads: Threads = None,
    constraints: Constraints,
    features: options.Features,
    fit_outliers: FitOutliers = None,
    position: image.Position = 0.0,
    index: options.Indices = None,
    resamples: Resamples = None,
    to: Destinations,
    as_json: options.Json = False,
    layout: options.Layout,
) -> None:
    """Cluster the rows of a table, or the pixels of an image."""
    from swarmkit import files
    from swarmkit.cli import fitting, scores, summary
    from swarmkit.cli.outcome import Outcome
    from swarmkit.cli.refit import Refit
    from swarmkit.cli.request import Request
    from swarmkit.files.images import WRITTEN, is_image

    limits = search.keywords() | {"threads": threads}
    request = Request(
        _counts(k), optimizer, criterion, features, constraints, fit_outliers, limits, to.checkpoint
    )
    request.settings()  # refuses a mistaken name before a large file is read
    to.check([source, *constraints.files()], WRITTEN if is_image(source) else files.TABLE_SUFFIXES)
    if is_image(source):
        image.refuse(request, index=index, save=to.save, init=init, resamples=resamples)
        return image.run(source, request, position, to.output, to.plot, as_json)
    if position:
        raise ValueError("--position is for images")
    if to.save and criterion.is_precomputed:
        raise ValueError("--save: a precomputed matrix has no columns by which to label new rows")

    with terminal.progress("Reading"):
        table = layout.open(source)
        refit = Refit.of(init, table, layout.decimal) if init else None
        request, selected = (refit.fill_in(request) if refit else request).read(
            table, layout.decimal
        )
    indices = scores.chosen_indices(request, selected, options.index_names(index))
    if to.output:
        files.check_room(selected, to.output)
    fit = fitting.fit_table(request, selected, refit)
    del selected  # whose X is not the fit's, if rows were dropped
    for line in fit.data.notes:
        terminal.note(line)
    with terminal.progress("Checking"):
        outcome = Outcome.of(request, fit, indices, resamples, refit)
    try:  # files first, since whatever reads stdout may close it
        to.write(outcome)
    finally:
        if as_json:
            terminal.show_json(outcome.report())
        else:
            summary.show(outcome)
    if fit.interrupted:
        raise Exit(terminal.INTERRUPTED)


def _counts(k: str | None) -> range | list[None]:
    if k is None:
        return [None]
    span = re.fullmatch(r"(\d{1,9})(?:(?:\.\.|-)(\d{1,9}))?", k.strip())
    if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]):
        raise ValueError(f"-k must be a whole number, at least 1, or a range like 2..12, not {k!r}")
    return range(int(span[1]), int(span[2] or span[1]) + 1)
