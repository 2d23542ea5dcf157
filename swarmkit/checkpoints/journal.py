"""A Session's journal, as JSON lines: a heading, then one line for each batch that was told."""

import json
import os
from typing import Any

from swarmkit.core.arrays import Floats
from swarmkit.core.parameters import as_path

_FORMAT = {"format": "swarmkit journal", "version": 1}
_COLUMNS = "x", "values", "inequalities"


class Journal:
    """`seed` and `batches` are those that the file held when it was opened."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = as_path("journal", path)
        content = self.path.read_bytes() if self.path.exists() else b""
        *lines, torn = content.split(b"\n")  # a last line without its end was cut off by a crash
        self._length = len(content) - len(torn)
        try:
            heading, *entries = map(json.loads, lines if content else [json.dumps(_FORMAT)])
            if not heading.items() >= _FORMAT.items():
                raise ValueError
            self.batches: list[Any] = [[entry[name] for name in _COLUMNS] for entry in entries]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise ValueError(f"{path} is not a journal that this swarmkit can read") from None
        self.seed: Any = heading.get("seed")

    def begin(self, seed: int) -> None:
        """Give a new file its heading."""
        if not self._length:
            self._write(_FORMAT | {"seed": seed})

    def add(self, *columns: Floats) -> None:
        """Append a batch's candidates, values and inequalities."""
        self._write({name: each.tolist() for name, each in zip(_COLUMNS, columns, strict=True)})

    def _write(self, entry: dict[str, Any]) -> None:
        with self.path.open("ab") as stream:
            stream.truncate(self._length)
            self._length += stream.write(json.dumps(entry).encode() + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
