"""From a table's features to results: what the method is given, and the search itself."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from typer import Exit

import swarmkit
from swarmkit import ClusterResult
from swarmkit.cli import links, terminal
from swarmkit.clustering.outliers import Outliers, wild_rows
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.wording import number_text
from swarmkit.files import Dataset
from swarmkit.metrics.sampling import sample_of
from swarmkit.plots.choice import method_of

# So few columns, whose standard deviations are within this ratio, may be coordinates in one unit.
_MOST_COORDINATES, _MOST_RATIO = 3, 10
_MUCH_FINER = 1.5  # times as many clusters; a peak or two more is as often noise
_FEW_GAPS = 0.1  # a share of the rows


@attrs.frozen(eq=False)
class Fit:
    data: Dataset
    weights: Floats | None  # the sample weights, with 0 for a wild row that was set aside
    results: list[ClusterResult]  # one for each k
    interrupted: bool


@attrs.frozen(eq=False)
class Request:
    """What the options ask for. None leaves the choice to the command."""

    counts: range | list[None]
    settings: dict[str, Any]  # keywords of `swarmkit.cluster`
    missing: str | None
    scale: str | None
    fit_outliers: bool
    rules: links.Rules
    checkpoint: Path | None

    def prepare(self, features: Dataset) -> Dataset:
        """Scale the features, and keep their gaps if the method takes them."""
        keep = self.missing is None and features.has_gaps and self._takes_gaps(features)
        if self._auto_finds_k(features):  # for which `peaks` competes only on complete rows
            keep = keep and np.isnan(features.X).any(axis=1).mean() > _FEW_GAPS
            if features.has_gaps or self._may_be_coordinates(features):
                features = attrs.evolve(features, X=features.X.copy())  # for `reconsider`
        data = features.prepared("keep" if keep else self.missing, self.scale or "standard")
        if data.wild is None and not self.fit_outliers:
            return attrs.evolve(data, wild=wild_rows(data.X, data.weights))
        return data

    def search(self, data: Dataset, init: Floats | None = None) -> Fit:
        """A result for each count, unless Ctrl-C cuts that short."""
        rows, weights, counts = self.rows(data), self.weights(data), self.counts
        settings: dict[str, Any] = self.settings | {"sample_weight": weights, "init": init}
        results: list[ClusterResult] = []
        try:
            with (
                terminal.progress("Clustering") as advance,
                self.rules.on(data, self._has_medoids) as constraints,
            ):
                settings |= constraints
                for k in reversed(counts):  # so that a k that is too large fails at once
                    watch = advance and _watcher(advance, k, len(results), len(counts))
                    saved = self.checkpoint
                    if saved and len(counts) > 1:
                        saved = saved.with_stem(f"{saved.stem}-k{k}")
                    results += [
                        swarmkit.cluster(rows, k, callback=watch, checkpoint=saved, **settings)
                    ]
        except KeyboardInterrupt as interruption:
            results += filter(None, [getattr(interruption, "result", None)])
            if not results:
                terminal.note("Interrupted before there was a first answer.")
                raise Exit(terminal.INTERRUPTED) from None
            terminal.note("Interrupted. This is the best so far.")
            return Fit(data, weights, results[::-1], interrupted=True)
        return Fit(data, weights, results[::-1], interrupted=False)

    def reconsider(self, fit: Fit, features: Dataset) -> Fit:
        """Without k, look again for what `prepare` may have hidden.

        Standardising stretches a long, narrow drawing until its parts no longer stand apart, so
        it is also tried in its own proportions. And a mixture can place the rows with gaps.
        """
        data, (result, *_) = fit.data, fit.results
        if fit.interrupted or data.has_gaps or not self._auto_finds_k(features):
            return fit
        spreads = data.scaling.spread
        if self._may_be_coordinates(features) and spreads.max() < _MOST_RATIO * spreads.min():
            common = attrs.evolve(features, X=features.X.copy()).prepared(self.missing, "common")
            other = attrs.evolve(self, checkpoint=None).search(common)
            rival = other.results[0]
            if method_of(rival) == "peaks" and rival.k >= _MUCH_FINER * result.k:
                return other
            fit = attrs.evolve(fit, interrupted=other.interrupted)
        if self.missing or method_of(result) != "mixture" or data.kept.sum() == len(features.X):
            return fit
        whole = features.prepared("keep", "none")
        data.scaling.apply(whole.X)
        whole = attrs.evolve(whole, scaling=data.scaling, wild=wild_rows(whole.X, whole.weights))
        labels, weights = result.predict(whole.X), self.weights(whole)
        screening = Outliers(whole.X, labels, result.centers, weights, None)
        result = attrs.evolve(result, labels=labels, screening=screening)
        return Fit(whole, weights, [result], fit.interrupted)

    @property
    def is_precomputed(self) -> bool:
        return str(self.settings["metric"]) == "precomputed"

    @property
    def _has_medoids(self) -> bool:
        metric, objective = self.settings["metric"], self.settings["objective"]
        is_implied = metric and not (metric.has_centers and str(objective) == "distance")
        return bool(self.settings["medoids"] or is_implied)

    def rows(self, data: Dataset, which: Integers | None = None) -> Any:
        """All the rows or some, as the metric reads them."""
        if which is None:
            return data.X if self.is_precomputed else data.rows()
        return data.X[np.ix_(which, which)] if self.is_precomputed else data.rows(which)

    def weights(self, data: Dataset) -> Floats | None:
        """The sample weights, with 0 for the wild rows unless they are wanted or k needs them."""
        if self.fit_outliers or data.wild is None or not data.wild.any():
            return data.weights
        if (self.counts[-1] or 0) > np.count_nonzero(~data.wild):
            return data.weights
        return ~data.wild * (1.0 if data.weights is None else data.weights)

    def _takes_gaps(self, data: Dataset) -> bool:
        # Some rows of the table, among them one with a gap, are enough for a method to refuse.
        some = np.union1d(np.arange(min(len(data.X), 1000)), np.isnan(data.X).any(axis=1).argmax())
        k = self.counts[-1] and 1
        if self.settings["metric"] or self.settings["medoids"]:
            return False
        problem = swarmkit.ClusteringProblem(data.rows(some), k, self.settings["objective"])
        try:
            swarmkit.start(problem, self.settings["optimizer"])
        except swarmkit.Unsuitable:
            return False
        return not self.rules.are_given

    def _auto_finds_k(self, data: Dataset) -> bool:
        """Whether `auto` will choose between `peaks` and `mixture`."""
        is_auto = str(self.settings["optimizer"]) == "auto"
        is_auto &= not (self.settings["metric"] or self.settings["medoids"])
        return is_auto and self.counts == [None] and not data.categories

    def _may_be_coordinates(self, data: Dataset) -> bool:
        units = {column.unit for column in data.columns}
        return self.scale is None and 2 <= len(data.axes) <= _MOST_COORDINATES and len(units) == 1


def counted_rows(count: int, weights: Floats | None, most: int | None = None) -> Integers:
    """The numbers of the rows that have weight, or of a fixed sample of at `most` so many."""
    rows = np.arange(count) if weights is None else np.flatnonzero(weights)
    return rows[sample_of(len(rows), most or count)]


def _watcher(
    advance: terminal.Advance, k: int | None, done: int, runs: int
) -> Callable[[swarmkit.Progress], None]:
    def watch(best: swarmkit.Progress) -> None:
        is_open = best.fraction is None and runs == 1
        label = f"Best {number_text(best.value, 7)}" + (f" for k = {k}" if k else "")
        advance(label, None if is_open else (done + (best.fraction or 0)) / runs)

    return watch
