"""A clustering saved as JSON, to label new rows with the same columns and scaling."""

import base64
import json
import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit import parts
from swarmkit.clustering.result import ClusterResult
from swarmkit.columns import Column
from swarmkit.core import codec
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.errors import naming
from swarmkit.core.threads import available_threads
from swarmkit.files.dataset import Dataset, load_like
from swarmkit.files.output import TABLE_SUFFIXES
from swarmkit.files.scaling import Scaling
from swarmkit.files.table import Table

FORMAT, VERSION = "swarmkit model", 2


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

    @classmethod
    def of(cls, data: Dataset, result: ClusterResult, objective: str, numbers: Integers) -> "Model":
        width = None if any(data.table.header) else len(data.table.header)
        method = result.model if hasattr(result.model, "predict") else None
        if method and hasattr(method, "without_rows"):
            method = method.without_rows()
        preparation = data.columns, width, data.scaling, data.fill
        return cls(*preparation, objective, result.centers, numbers, method)

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.columns]

    def cut(self, k: int) -> "Model":
        """For labelling only: the same hierarchy at another k, numbered from the largest again."""
        if k == len(self.numbers):
            return self
        if not hasattr(self.method, "at"):
            raise ValueError(
                f"this model has {len(self.numbers)} clusters and no hierarchy to cut at {k}; "
                "those of peaks and apc have one"
            )
        method = self.method.at(k)
        numbers = np.argsort(-method.sizes, kind="stable").argsort().astype(np.int32)
        return attrs.evolve(self, method=method, numbers=numbers)

    def predict(self, table: Table, decimal: str | None = None) -> tuple[Dataset, Integers]:
        """A table's features, and a label for each row that has them all."""
        with naming(table.source):
            pairs = zip(self.columns, self._names(table), strict=True)
            columns = [attrs.evolve(column, name=name) for column, name in pairs]
            data = load_like(table, columns, self.scaling, self.fill, decimal)
        if not len(data.X):
            return data, self.numbers[:0]
        if self.method is not None:
            return data, self.numbers[self.method.predict(data.X)]
        objective = parts.objective(self.objective)
        return data, self.numbers[objective.assign(data.X, self.centers, available_threads())]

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
        packed = None if self.method is None else base64.b64encode(codec.encode(self.method))
        fields = attrs.asdict(attrs.evolve(self, method=packed and packed.decode()))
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
    return stored | {"columns": columns}


def _from_json(stored: dict[str, Any]) -> Model:
    columns = [Column(**column) for column in stored["columns"]]
    scaling, method = stored["scaling"], stored["method"]
    texts = [text for c in columns for text in (c.name, c.unit or "", c.decimal or "", *c.levels)]
    if not all(isinstance(text, str) for text in [*texts, stored["objective"], scaling["name"]]):
        raise ValueError("a name is not text")
    _floats([(column.magnitude, column.marker or 0) for column in columns], len(columns), 2)
    if not isinstance(stored["width"], int | None):
        raise ValueError("its width is not a count")
    parts.objective(stored["objective"])  # which may come from a plugin that is not installed
    d, k = sum(len(column.levels) or 1 for column in columns), len(stored["numbers"])
    if not k or sorted(stored["numbers"]) != list(range(k)) or min(scaling["spread"]) <= 0:
        raise ValueError("its cluster numbers or spreads are impossible")
    if method is not None and not hasattr(
        method := codec.decode(base64.b64decode(method)), "predict"
    ):
        raise ValueError("its method cannot predict")
    return Model(
        columns,
        stored["width"],
        Scaling(scaling["name"], _floats(scaling["offset"], d), _floats(scaling["spread"], d)),
        None if stored["fill"] is None else _floats(stored["fill"], d),
        stored["objective"],
        _floats(stored["centers"], k, d),
        np.array(stored["numbers"], np.int32),
        method,
    )


def _floats(values: Any, *shape: int) -> Floats:
    array = np.array(values, np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"expected finite numbers of shape {shape}")
    return array
