"""A Session's journal, as JSON lines: a heading, then one line for each batch that was told.

A further heading marks where a new search took over from the best of the answers above it.
"""

import json
import os
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from swarmkit.checkpoints.answers import Answer, answers_of
from swarmkit.checkpoints.identity import Identity, describe_run, refusal, run_difference
from swarmkit.checkpoints.lock import Lock
from swarmkit.core.arrays import Floats
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import as_path
from swarmkit.core.run import Run
from swarmkit.functions.calls import Outcomes

_FORMAT, _VERSION = "swarmkit journal", 2
_COLUMNS = "x", "values", "inequalities"

# A process's Sessions share a lock, since a notebook opens the new one before it drops the old.
_locks = weakref.WeakValueDictionary[Path, Lock]()


class Journal:
    """`answers` are those in the file. The first `inherited` lie above its last heading."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = as_path("journal", path)
        key = self._path.resolve()
        self._lock: Lock | None = _locks.setdefault(key, _locks.get(key) or Lock(key))
        content = self._path.read_bytes() if self._path.exists() else b""
        *lines, torn = content.split(b"\n")  # a last line without its end was cut off by a crash
        self._size, self._end = len(content), len(content) - len(torn)
        self._heading: dict[str, Any] = {}
        self._unwritten: list[dict[str, Any]] = []
        self.answers: list[Answer] = []
        self.inherited = 0
        try:
            for entry in map(json.loads, lines if lines or not torn else [b"{}"]):
                self._read(entry)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise ValueError(f"{path} is not a journal that this swarmkit can read") from None
        self.seed: Any = self._heading.get("seed")

    def require_same(self, run: Run, optimizer: Optimizer, inequalities: int) -> None:
        """Refuse the journal of another search, and give a new journal its heading."""
        now, saved = describe_run(run, optimizer), self._heading
        self._heading = {"format": _FORMAT, "version": _VERSION, "seed": run.seed, "call": now}
        if not self.answers:
            if saved != self._heading:
                self._append([self._heading])
            return
        # Version 1 kept only the seed, so its points are all that show its bounds.
        call: Identity = saved.get("call", now | {"the seed": str(self.seed)})
        if change := run_difference(call, run, now, len(self.answers), is_over=False):
            raise refusal(self._path, change)
        shapes = {(len(point), len(outcomes[1])) for point, outcomes in self.answers}
        if shapes != {(run.space.size, inequalities)}:
            raise refusal(self._path, "it has another number of variables or inequalities")
        x = np.array([point for point, _ in self.answers])
        if not np.array_equal(run.problem.space.repair(x.copy()), x):
            raise refusal(self._path, "it has points from other bounds")

    def begin_search(self) -> None:
        """Put a heading above the next batch."""
        self._unwritten = [self._heading]

    def add(self, x: Floats, outcomes: Outcomes) -> None:
        """Append a batch's candidates, values and inequalities."""
        batch = {name: each.tolist() for name, each in zip(_COLUMNS, [x, *outcomes], strict=True)}
        self._append([*self._unwritten, batch])
        self._unwritten = []

    def close(self) -> None:
        self._lock = None

    def _read(self, entry: dict[str, Any]) -> None:
        if self._heading and "format" not in entry:
            x, *outcomes = (np.array(entry[name], np.float64) for name in _COLUMNS)
            if x.ndim != 2 or outcomes[1].ndim != 2:
                raise ValueError
            self.answers += answers_of(x, outcomes)
        elif entry["format"] == _FORMAT and entry["version"] in (1, _VERSION):
            self._heading, self.inherited = entry, len(self.answers)
        else:
            raise ValueError

    def _append(self, entries: list[dict[str, Any]]) -> None:
        if (self._path.stat().st_size if self._path.exists() else 0) != self._size:
            raise ValueError(
                f"{self._path} has changed since this Session read it, so nothing was written. "
                "Use the Session that wrote to it last, or open a new one."
            )
        try:
            with self._path.open("ab") as stream:
                stream.truncate(self._end)
                stream.write("".join(json.dumps(entry) + "\n" for entry in entries).encode())
                stream.flush()
                os.fsync(stream.fileno())
                self._end = stream.tell()
        finally:  # on a full disk too, so that the batch can be told again
            self._size = self._path.stat().st_size
