"""`swarmkit cluster`: read a file, search, write what was asked for, and report."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
from typer import Exit, Option

import swarmkit
from swarmkit.cli import image, links, options, terminal
from swarmkit.cli.metric import Metric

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
    str, Option(metavar="RECIPE", help="A name from `list`, or a recipe: 'chain(pso, kmeans)'.")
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
    Option(metavar="N", min=0, help="Refits that measure stability [default: 8, where quick]."),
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
    optimizer: Optimizer = "auto",
    search: options.Search,
    measure: Metric,
    init: Init = None,
    threads: Threads = None,
    rules: links.Rules,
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
    from swarmkit.cli import summary
    from swarmkit.cli.fitting import Request
    from swarmkit.cli.outcome import Outcome
    from swarmkit.cli.refit import Earlier
    from swarmkit.files.images import WRITTEN, is_image

    counts, indices = _counts(k), options.index_names(index)
    model = files.Model.load(init) if init else None
    if model:  # what was left at its default is taken from the model
        optimizer = model.optimizer if optimizer == "auto" else optimizer
        if search.objective == options.Search().objective:
            search = attrs.evolve(search, objective=model.objective)
        metric = measure.metric or model.metric or "euclidean"
        measure = Metric(metric, measure.medoids or model.medoids)
    if to.save and measure.name == "precomputed":
        raise ValueError("--save: a precomputed matrix has no columns by which to label new rows")
    method, objective = swarmkit.optimizer(optimizer), swarmkit.objective(search.objective)
    settings = search.keywords() | {"optimizer": method, "objective": objective, "threads": threads}
    to.check([source, *rules.files()], WRITTEN if is_image(source) else files.TABLE_SUFFIXES)
    if is_image(source):
        for_tables: dict[str, Any] = {
            "index": index,
            "save": to.save,
            "init": init,
            "resamples": resamples,
        }
        image.refuse(**rules.keywords(), **features.keywords(), **measure.keywords(), **for_tables)
        settings |= {"position": position, "checkpoint": to.checkpoint}
        return image.run(source, counts, settings, to.output, to.plot, as_json)
    if position:
        raise ValueError("--position is for images")

    with terminal.progress("Reading"):
        table = layout.open(source)
        earlier = Earlier.of(init, model, table, layout.decimal) if init and model else None
        if earlier:
            counts, features = earlier.counts(counts), earlier.fill_in(features)
        features = measure.fill_in(features, table, layout.decimal)
        selected = features.select(table, layout.decimal)
        measure = measure.implied_by(
            selected, features.scale, settings | measure.settings(search.objective)
        )
        features, selected = (
            measure.fill_in(features, table, layout.decimal),
            measure.arranged(selected),
        )
        settings |= measure.settings(search.objective)
        if fit_outliers is None or rules.capacity:  # a row that is set aside still takes up room
            fit_outliers = features.scale == "none" or rules.capacity is not None
        request = Request(
            counts, settings, features.missing, features.scale, fit_outliers, rules, to.checkpoint
        )
        data = request.prepare(selected)
    Outcome.check(data, indices, request.settings["metric"])
    if to.output:
        files.check_room(data, to.output)
    start = earlier.centers(data, request.weights(data), counts[0] or 1) if earlier else None
    fit = request.reconsider(request.search(data, start), selected)
    for line in fit.data.notes:
        terminal.note(line)
    objective_name = search.objective if settings["objective"] == objective else "distance"
    with terminal.progress("Checking"):
        outcome = Outcome.of(
            request, fit, objective_name, measure.metric, indices, resamples, earlier
        )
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
