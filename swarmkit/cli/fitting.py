"""The searches of `swarmkit cluster` on a table."""

import contextlib
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from typer import Exit

import swarmkit
from swarmkit import ClusterResult
from swarmkit.cli import terminal
from swarmkit.cli.refit import Refit
from swarmkit.cli.request import Request
from swarmkit.clustering.outliers import Outliers, wild_rows
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.wording import number_text
from swarmkit.files import Dataset
from swarmkit.metrics.sampling import sample_of
from swarmkit.plots.choice import method_of

# So few columns, whose standard deviations are within this ratio, may be coordinates in one unit.
_MOST_COORDINATES, _MOST_RATIO = 3, 10
_MUCH_FINER = 1.5  # times as many clusters; a peak or two more is as often noise


@attrs.frozen(eq=False)
class Fit:
    data: Dataset
    weights: Floats | None  # the sample weights, with 0 for a wild row that was set aside
    results: list[ClusterResult]  # one for each k
    interrupted: bool

    @property
    def sets_rows_aside(self) -> bool:
        return self.weights is not self.data.weights

    def counted_rows(self, most: int | None = None) -> Integers:
        """The numbers of the rows that have weight, or of a fixed sample of at `most` so many."""
        count = len(self.data.X)
        rows = np.arange(count) if self.weights is None else np.flatnonzero(self.weights)
        return rows[sample_of(len(rows), most or count)]


def fit_table(request: Request, selected: Dataset, refit: Refit | None) -> Fit:
    """Prepare the selected features, and search.

    Where `auto` chooses the method, it then looks for what that preparation may have hidden.
    """
    if not request.leaves_the_method_open(selected):
        data = request.prepare(selected)
        if refit and (init := refit.centers(request, data)) is not None:
            with contextlib.suppress(swarmkit.Unsuitable):  # not every method takes a start
                return _search(request, data, init)
        return _search(request, data)
    may_be_drawing = request.features.scale is None and _may_be_coordinates(selected)
    is_needed_again = may_be_drawing or selected.has_gaps
    fit = _search(request, request.prepare(_copy(selected) if is_needed_again else selected))
    if fit.interrupted or fit.data.has_gaps:
        return fit
    spreads = fit.data.scaling.spread
    if may_be_drawing and spreads.max() < _MOST_RATIO * spreads.min():
        fit = _finer_of_two_scalings(request, selected, fit)
    is_mixture = method_of(fit.results[0]) == "mixture"
    if selected.has_gaps and is_mixture and not request.features.missing:
        return _with_incomplete_rows(request, selected, fit)
    return fit


def _search(request: Request, data: Dataset, init: Floats | None = None) -> Fit:
    """A result for each k, unless Ctrl-C cuts that short."""
    rows, weights, counts = request.rows(data), request.weights(data), request.counts
    settings: dict[str, Any] = request.settings() | {"sample_weight": weights, "init": init}
    results: list[ClusterResult] = []
    try:
        with (
            terminal.progress("Clustering") as advance,
            request.constraints.on(data, request.criterion.has_medoids) as constraints,
        ):
            for k in reversed(counts):  # so that a k that is too large fails at once
                settings["callback"] = advance and _watcher(advance, k, len(results), len(counts))
                if (saved := request.checkpoint) and len(counts) > 1:
                    saved = saved.with_stem(f"{saved.stem}-k{k}")
                results += [swarmkit.cluster(rows, k, checkpoint=saved, **settings, **constraints)]
    except KeyboardInterrupt as interruption:
        results += filter(None, [getattr(interruption, "result", None)])
        if not results:
            terminal.note("Interrupted before there was a first answer.")
            raise Exit(terminal.INTERRUPTED) from None
        terminal.note("Interrupted. This is the best so far.")
        return Fit(data, weights, results[::-1], interrupted=True)
    return Fit(data, weights, results[::-1], interrupted=False)


def _finer_of_two_scalings(request: Request, selected: Dataset, standardised: Fit) -> Fit:
    """Standardising stretches a long, narrow drawing until its parts no longer stand apart."""
    data = _copy(selected).prepared(request.features.missing, "common")
    common = _search(attrs.evolve(request, checkpoint=None), data)
    (rival,), (result,) = common.results, standardised.results
    if method_of(rival) == "peaks" and rival.k >= _MUCH_FINER * result.k:
        return common
    return attrs.evolve(standardised, interrupted=common.interrupted)


def _with_incomplete_rows(request: Request, selected: Dataset, fit: Fit) -> Fit:
    """A mixture that was fitted to the complete rows can label the others too."""
    data, scaling, (result,) = selected.prepared("keep", "none"), fit.data.scaling, fit.results
    scaling.apply(data.X)
    data = attrs.evolve(data, scaling=scaling, wild=wild_rows(data.X, data.weights))
    labels, weights = result.predict(data.X), request.weights(data)
    screening = Outliers(data.X, labels, result.centers, weights, None)
    result = attrs.evolve(result, labels=labels, screening=screening)
    return Fit(data, weights, [result], fit.interrupted)


def _may_be_coordinates(data: Dataset) -> bool:
    units = {column.unit for column in data.columns}
    return 2 <= len(data.axes) <= _MOST_COORDINATES and len(units) == 1


def _copy(data: Dataset) -> Dataset:
    """With an X of its own, since `prepared` scales in place."""
    return attrs.evolve(data, X=data.X.copy())


def _watcher(
    advance: terminal.Advance, k: int | None, done: int, runs: int
) -> Callable[[swarmkit.Progress], None]:
    def watch(best: swarmkit.Progress) -> None:
        is_open = best.fraction is None and runs == 1
        label = f"Best {number_text(best.value, 7)}" + (f" for k = {k}" if k else "")
        advance(label, None if is_open else (done + (best.fraction or 0)) / runs)

    return watch
