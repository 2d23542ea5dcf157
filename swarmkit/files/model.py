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
from swarmkit.core import codec
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.atomic import replacing
from swarmkit.core.errors import naming
from swarmkit.core.threads import available_threads
from swarmkit.files.dataset import Dataset, load_like
from swarmkit.files.output import TABLE_SUFFIXES
from swarmkit.files.scaling import Scaling
from swarmkit.files.table import Table

FORMAT, VERSION = "swarmkit model", 1


@attrs.frozen(eq=False)
class Model:
    features: list[str]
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
        return cls(
            data.features,
            width,
            data.scaling,
            data.fill,
            objective,
            result.centers,
            numbers,
            method,
        )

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
            data = load_like(table, self._columns(table), self.scaling, self.fill, decimal)
        if not len(data.X):
            return data, self.numbers[:0]
        if self.method is not None:
            return data, self.numbers[self.method.predict(data.X)]
        objective = parts.objective(self.objective)
        return data, self.numbers[objective.assign(data.X, self.centers, available_threads())]

    def _columns(self, table: Table) -> list[str]:
        if self.width is None or any(table.header) or len(table.header) == self.width:
            return table.named(self.features)
        if len(table.header) == len(self.features):
            return table.names
        raise ValueError(
            f"it has {len(table.header)} columns, but the model's data had {self.width}"
        )

    @staticmethod
    def check_replaceable(path: Path) -> None:
        """Refuse to save over anything but a model: `--save` is easily taken for `--output`."""
        if path.suffix.lower() in TABLE_SUFFIXES:
            raise ValueError(f"{path}: a model is JSON, not a table; --output writes the rows")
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
                raise ValueError("it is not a model written by `swarmkit cluster --save`")
            if (version := stored.get("version")) != VERSION:
                raise ValueError(
                    f"it is a model of version {version}; this swarmkit reads {VERSION}"
                )
            try:
                return _from_json(stored)
            except (KeyError, TypeError, ValueError, OverflowError) as error:
                raise ValueError(
                    f"the model cannot be used ({type(error).__name__}: {error})"
                ) from error


def _from_json(stored: dict[str, Any]) -> Model:
    features, scaling, method = stored["features"], stored["scaling"], stored["method"]
    texts = [*features, stored["objective"], scaling["name"]]
    if not isinstance(features, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError("a name is not text")
    if not isinstance(stored["width"], int | None):
        raise ValueError("its width is not a count")
    parts.objective(stored["objective"])  # which may come from a plugin that is not installed
    d, k = len(features), len(stored["numbers"])
    if not k or sorted(stored["numbers"]) != list(range(k)) or min(scaling["spread"]) <= 0:
        raise ValueError("its cluster numbers or spreads are impossible")
    if method is not None and not hasattr(
        method := codec.decode(base64.b64decode(method)), "predict"
    ):
        raise ValueError("its method cannot predict")
    return Model(
        features,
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
