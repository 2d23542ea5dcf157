"""A clustering saved as JSON, to label new rows with the same columns and scaling."""

import base64
import json
import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit import parts
from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.inputs import as_rows
from swarmkit.clustering.models import Hierarchical, Predictor
from swarmkit.clustering.outliers import OutlierRule
from swarmkit.clustering.projection import Projection
from swarmkit.clustering.result import ClusterResult
from swarmkit.columns import Column
from swarmkit.core import codec
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.errors import naming
from swarmkit.core.threads import available_threads
from swarmkit.files.dataset import Dataset
from swarmkit.files.gaps import MISSING_RULES
from swarmkit.files.loading import load_like
from swarmkit.files.output import TABLE_SUFFIXES
from swarmkit.files.scaling import Scaling
from swarmkit.files.table import Table

FORMAT, VERSION = "swarmkit model", 2
_PACKED = "method", "outlier_rule", "fitted_metric"


@attrs.frozen(eq=False)
class Model:
    """Clusters, with the description and scaling of the columns that they were found in."""

    columns: list[Column]
    width: int | None  # the count of columns, where they had no names and so go by position
    scaling: Scaling
    fill: Floats | None
    objective: str
    centers: Floats  # scaled, in the order in which the method found them
    numbers: Integers  # what each of those clusters is called
    method: Any = None  # plain data with a `predict`, if the method does not go by centres
    outlier_rule: OutlierRule | None = None
    optimizer: str = "auto"  # the recipe that refits these clusters to other rows
    missing: str | None = None  # the rule for gaps that was asked for
    weights: str | None = None  # the column of sample weights
    metric: str | None = None  # its name, or None for the Euclidean one
    fitted_metric: Dissimilarity | None = None  # if it took scales from the data
    medoids: bool = False

    @classmethod
    def of(
        cls,
        data: Dataset,
        result: ClusterResult,
        objective: str,
        numbers: Integers,
        optimizer: str = "auto",
        missing: str | None = None,
        metric: str | None = None,
    ) -> "Model":
        width = None if any(data.table.header) else len(data.table.header)
        method = result.model if isinstance(result.model, Predictor | Projection) else None
        if isinstance(method, Hierarchical):
            method = method.without_rows()
        has_scales = result.metric and type(result.metric).fitted is not Dissimilarity.fitted
        return cls(
            data.columns,
            width,
            data.scaling,
            data.fill,
            objective,
            result.centers,
            numbers,
            method,
            result.outlier_rule,
            optimizer,
            missing,
            next((name for name, why in data.left_out.items() if why == "weights"), None),
            metric if result.metric else None,
            result.metric if has_scales else None,
            result.medoids is not None,
        )

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns]

    def cut(self, k: int) -> "Model":
        """For labelling only: the same hierarchy at another k, numbered from the largest again."""
        if k == len(self.numbers):
            return self
        if not isinstance(self.method, Hierarchical):
            raise ValueError(
                f"this model has {len(self.numbers)} clusters and no hierarchy to cut at {k}; "
                "those of peaks, mixture and apc have one"
            )
        method: Any = self.method.at(k)
        numbers = np.argsort(-method.sizes, kind="stable").argsort().astype(np.int32)
        return attrs.evolve(self, method=method, numbers=numbers, outlier_rule=None)

    def predict(self, table: Table, decimal: str | None = None) -> tuple[Dataset, Integers]:
        """A table's features, and a label for each row that was kept."""
        with naming(table.source):
            rule = "keep" if self.missing != "drop" and self._takes_gaps() else "drop"
            missing = rule if self.fill is None else self.fill
            data = load_like(
                table, self.columns, self._names(table), self.scaling, missing, decimal
            )
        return data, self.label(data.X)

    def label(self, X: Floats) -> Integers:
        """The cluster of each scaled row."""
        if not len(X):
            return self.numbers[:0]
        if metric := self.fitted_metric or parts.metric(self.metric):
            rows = metric.read_new(X, as_rows, self.centers)
            if isinstance(self.method, Projection):
                return self.numbers[self.method.label(rows, metric)]
            return self.numbers[metric.assign(rows, self.centers, available_threads())]
        if self.method is not None:
            return self.numbers[self.method.predict(X)]
        objective = parts.objective(self.objective)
        return self.numbers[objective.assign(X, self.centers, available_threads())]

    def outliers(self, X: Floats, labels: Integers) -> Array:
        """Whether each scaled row lies far beyond those that were clustered."""
        if self.outlier_rule is None or not len(X):
            return np.zeros(len(X), bool)
        return self.outlier_rule.flag(X, self.numbers.argsort()[labels])

    def _takes_gaps(self) -> bool:
        """Whether the method labels a row of gaps. Most refuse it."""
        if self.method is None and self.metric is None:
            return False
        try:
            self.label(np.full((1, self.centers.shape[1]), np.nan))
        except ValueError:
            return False
        return True

    def _names(self, table: Table) -> list[str]:
        if self.width is None or any(table.header) or len(table.header) == self.width:
            return table.named(self.features)
        if len(table.header) == len(self.features):
            return table.names
        raise ValueError(
            f"it has {len(table.header)} columns, but the model's data had {self.width}"
        )

    @staticmethod
    def check_replaceable(path: Path) -> None:
        """Refuse to save over anything but a model: saving is easily taken for writing rows."""
        if path.suffix.lower() in TABLE_SUFFIXES:
            raise ValueError(f"{path}: a model is JSON, not a table; `output` writes the rows")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as existing:
                if FORMAT.encode() not in existing.read(200):
                    raise ValueError(f"{path}: it is not a model, and would be overwritten")

    def save(self, path: str | os.PathLike[str]) -> None:
        packed = {name: _packed(getattr(self, name)) for name in _PACKED}
        fields = attrs.asdict(attrs.evolve(self, method=None, outlier_rule=None)) | packed
        fields["centers"] = np.where(np.isnan(self.centers), np.array(None), self.centers)
        stored = {"format": FORMAT, "version": VERSION, **fields}
        with replacing(Path(path)) as scratch:
            scratch.write_text(json.dumps(stored, default=np.ndarray.tolist) + "\n", "utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        with naming(os.fspath(path)):
            try:
                stored = json.loads(Path(path).read_bytes())
            except (ValueError, RecursionError):
                stored = None
            if not isinstance(stored, dict) or stored.get("format") != FORMAT:
                raise ValueError("it is not a model that swarmkit saved")
            if (version := stored.get("version")) not in (1, VERSION):
                raise ValueError(f"it is a model of version {version}, not of 1 to {VERSION}")
            try:
                return _from_json(_from_version_1(stored) if version == 1 else stored)
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                raise ValueError(
                    f"the model cannot be used ({type(error).__name__}: {error})"
                ) from error


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had only the names of columns of numbers. The centres give their magnitudes."""
    names, scaling = stored["features"], stored["scaling"]
    centers = _floats(stored["centers"], len(stored["numbers"]), len(names))
    sizes = abs(centers * _floats(scaling["spread"], len(names)) + scaling["offset"]).max(axis=0)
    columns = [{"name": n, "magnitude": m} for n, m in zip(names, sizes.tolist(), strict=True)]
    optimizer = "auto" if stored["method"] is None else "peaks"
    added = {
        "outlier_rule": None,
        "metric": None,
        "fitted_metric": None,
        "medoids": False,
        "optimizer": optimizer,
        "weights": None,
        "missing": None if stored["fill"] is None else "mean",
    }
    return stored | {"columns": columns} | added


def _from_json(stored: dict[str, Any]) -> Model:
    columns, scaling = [Column(**column) for column in stored["columns"]], stored["scaling"]
    d, k = sum(len(column.levels) or 1 for column in columns), len(stored["numbers"])
    if not k or sorted(stored["numbers"]) != list(range(k)):
        raise ValueError("its cluster numbers are impossible")
    fields = {field.name: stored[field.name] for field in attrs.fields(Model)}
    fields |= {name: _unpacked(stored[name]) for name in _PACKED}
    offset, spread = _floats(scaling["offset"], d), _floats(scaling["spread"], d)
    fields |= {
        "columns": columns,
        "scaling": Scaling(scaling["name"], offset, spread, scaling.get("longitude")),
        "fill": None if stored["fill"] is None else _floats(stored["fill"], d),
        "centers": _floats(stored["centers"], k, d, gaps=fields["fitted_metric"] is not None),
        "numbers": np.array(stored["numbers"], np.int32),
    }
    _require_sound(model := Model(**fields))
    return model


def _require_sound(model: Model) -> None:
    """Refuse a damaged model now, and not with an obscure error while it labels rows."""
    columns, scaling, rule = model.columns, model.scaling, model.outlier_rule
    texts = [text for c in columns for text in (c.name, c.unit or "", c.decimal or "", *c.levels)]
    texts += [model.objective, model.optimizer, model.weights or "", model.metric or ""]
    if not all(isinstance(text, str) for text in [*texts, scaling.name]):
        raise ValueError("a name is not text")
    _floats([(column.magnitude, column.marker or 0) for column in columns], len(columns), 2)
    parts.objective(model.objective)  # which may come from a plugin that is not installed
    metric, shape = parts.metric(model.metric), model.centers.shape
    is_sound = {
        "rule for gaps": model.missing in (None, *MISSING_RULES),
        "width": isinstance(model.width, int | None),
        "scaling": scaling.spread.min() > 0 and scaling.longitude in (None, *range(shape[1])),
        "metric": type(model.fitted_metric) in (type(metric), type(None)),
        "flag for medoids": isinstance(model.medoids, bool),
        "method": model.method is None
        or isinstance(model.method, Projection if metric else Predictor),
        "rule for outliers": rule is None
        or (isinstance(rule, OutlierRule) and np.shape(rule.means) == shape),
    }
    for part, is_so in is_sound.items():
        if not is_so:
            raise ValueError(f"its {part} is damaged")


def _packed(data: Any) -> str | None:
    return None if data is None else base64.b64encode(codec.encode(data)).decode()


def _unpacked(text: str | None) -> Any:
    return None if text is None else codec.decode(base64.b64decode(text))


def _floats(values: Any, *shape: int, gaps: bool = False) -> Floats:
    array = np.array(values, np.float64)
    if array.shape != shape or not (np.isfinite(array) | gaps & np.isnan(array)).all():
        raise ValueError(f"expected finite numbers of shape {shape}")
    return array
