"""A study's output folder: what was asked, each run as it ends, and the report."""

import contextlib
import csv
import importlib.metadata
import io
import json
import math
import os
import platform
import re
import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit.checkpoints.identity import describe_part, difference
from swarmkit.checkpoints.recheck import edit_at, edit_since
from swarmkit.core.atomic import write_whole
from swarmkit.core.parameters import as_path, typed
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.core.wording import printable
from swarmkit.registry.catalog import catalog
from swarmkit.studies import tables
from swarmkit.studies.records import Key, Record
from swarmkit.studies.study import Study
from swarmkit.studies.trials import Trials

FORMAT, VERSION = "swarmkit study", 1
SETTINGS, JOURNAL, RUNS, REPORT = "study.json", "runs.jsonl", "runs.csv", "report.html"
MARKDOWN, LATEX = "tables.md", "tables.tex"

_FIRST_COLUMNS = ("problem", "optimizer", "seed", "value", "evaluations", "seconds")
_LAST_COLUMNS = ("k", "violation", "stop_reason", "error")


def fresh_seed() -> int:
    return secrets.randbits(20)


@attrs.frozen
class Settings:
    """What study.json holds. `problems` and `optimizers` (by problem) are identities by name."""

    seed: int = typed(int)
    runs: int = typed(int, default=0)
    problems: dict[str, dict[str, str]] = typed(dict, dict, factory=dict)
    optimizers: dict[str, dict[str, Any]] = typed(dict, dict, factory=dict)
    versions: list[dict[str, str]] = typed(list, dict, factory=list)  # one for each that ran it


class Folder:
    """The journal is the record, and only grows. The other files are made from it."""

    def __init__(
        self, path: str | os.PathLike[str], plan: Mapping[str, Trials], seed: int | None
    ) -> None:
        self._path, self._plan = as_path("output", path), plan
        self._indices = list(dict.fromkeys(name for each in plan.values() for name in each.indices))
        self._settings = self._read_settings() or Settings(
            fresh_seed() if seed is None else int(seed)
        )
        self._done = {record.key: record for record in read_journal(self._path / JOURNAL)}
        self.seed = self._settings.seed if seed is None else int(seed)
        if change := self._change():
            raise ValueError(
                f"{self._path} was left untouched, since it holds another study: {change}. "
                "Name another folder."
            )

    def resume(self, keys: Sequence[Key]) -> dict[Key, Record]:
        """Take the folder over, and give those of these runs that need not be done again."""
        self._path.mkdir(parents=True, exist_ok=True)
        self._write_settings(len({seed for *_, seed in keys}))
        kept = {
            key: record
            for key in keys
            if (record := self._done.get(key))
            and not record.error
            and self._plan[record.problem].indices.keys() <= record.indices.keys()
        }
        self._write_runs(kept.values())
        return kept

    def add(self, record: Record) -> None:
        # A line begins with its break, so that one torn by a kill cannot spoil the next.
        text = json.dumps(record.to_dict())
        self._append(JOURNAL, f"\n[{zlib.crc32(text.encode())}, {text}]")
        self._append(RUNS, _csv([self._row(record)]))

    def finish(self, study: Study) -> None:
        from swarmkit.studies import report

        self._write_runs(study.runs)
        summaries = [tables.summary(study, measure) for measure in tables.measures(study)]
        self._write(MARKDOWN, "\n".join(map(tables.markdown, summaries)))
        self._write(LATEX, "\n".join(map(tables.latex, summaries)))
        self._write(REPORT, report.page(study, summaries, self._plan, self._settings.versions))

    def _read_settings(self) -> Settings | None:
        file = self._path / SETTINGS
        if self._path.exists() and not self._path.is_dir():
            raise ValueError(f"the output {self._path} must be a folder, but is a file")
        if not file.exists():
            for name in JOURNAL, RUNS, REPORT, MARKDOWN, LATEX:
                if (self._path / name).exists():
                    raise ValueError(f"{self._path / name} is no study's, and would be overwritten")
            return None
        try:
            stored = json.loads(file.read_bytes())
            if (stored.pop("format"), version := stored.pop("version")) != (FORMAT, VERSION):
                raise ValueError(f"it has version {version!r:.20}; this swarmkit reads {VERSION}")
            return Settings(**stored)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is damaged, or is not a study's: {error}") from error

    def _change(self) -> str:
        """What sets this call apart from the one that made the saved runs."""
        saved = self._settings
        examples = {record.key[:2]: record for record in self._done.values() if not record.error}
        if examples and self.seed != saved.seed:
            return f"the seed was {saved.seed} and is now {self.seed}"
        for name, trials in self._plan.items():
            records = [record for record in examples.values() if record.problem == name]
            if change := records and self._change_of(trials, records):
                return f"for {name}, {change}"
        return ""

    def _change_of(self, trials: Trials, records: list[Record]) -> str:
        """`records` has a saved run of each optimizer on this problem."""
        saved = self._settings
        change = difference(saved.problems.get(trials.name, {}), trials.identity())
        for label in (each.optimizer for each in records if each.optimizer in trials.optimizers):
            before = saved.optimizers.get(trials.name, {}).get(label)
            now = describe_part(repr(label), trials.optimizers[label])
            change = change or difference(before if isinstance(before, dict) else {}, now)
        return change or _edit(trials.case.problem, records[0])

    def _write_settings(self, runs: int) -> None:
        """Whatever this call leaves out stays, as its runs do in the journal."""
        saved, versions = self._settings, _versions()
        for name, trials in self._plan.items():
            saved.problems[name] = trials.identity()
            saved.optimizers.setdefault(name, {}).update(
                (label, describe_part(repr(label), each))
                for label, each in trials.optimizers.items()
            )
        if versions not in saved.versions:
            saved.versions.append(versions)
        fields = attrs.asdict(attrs.evolve(saved, seed=self.seed, runs=runs))
        self._write(
            SETTINGS, json.dumps({"format": FORMAT, "version": VERSION, **fields}, indent=1)
        )

    def _write_runs(self, records: Iterable[Record]) -> None:
        header = [*_FIRST_COLUMNS, *self._indices, *_LAST_COLUMNS]
        self._write(RUNS, _csv([header, *map(self._row, records)]))

    def _row(self, record: Record) -> list[object]:
        first, last = (
            [getattr(record, name) for name in names] for names in (_FIRST_COLUMNS, _LAST_COLUMNS)
        )
        return list(map(_cell, [*first, *map(record.measure, self._indices), *last]))

    def _write(self, name: str, text: str) -> None:
        write_whole(self._path / name, text.encode())

    def _append(self, name: str, text: str) -> None:
        with (self._path / name).open("ab") as stream:
            stream.write(text.encode())


def read_journal(file: Path) -> Iterator[Record]:
    """Each line is [checksum, record]. A damaged one costs only its run, which is made again."""
    if not file.exists():
        return
    with file.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(RecursionError, TypeError, ValueError):
                checksum, fields = json.loads(line)
                if checksum == zlib.crc32(json.dumps(fields).encode()):
                    yield Record.from_dict(fields)


def _edit(problem: Problem, record: Record) -> str:
    if len(record.x) != problem.space.size or math.isnan(record.value):
        return ""
    best = Solution(np.array(record.x), record.value, record.violation, problem.space.kind)
    edit = edit_since(problem, best)
    return edit or (edit_at(problem, best.x, record.readings) if record.readings else "")


def _csv(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """Text stays on one line, and gets a `'` in front if a spreadsheet would run it."""
    if isinstance(value, str):
        return re.sub(r"^(?=[-+=@])", "'", printable(value, 2_000))
    return None if isinstance(value, float) and math.isnan(value) else value


def _versions() -> dict[str, str]:
    plugins = sorted({entry.package for entry in catalog().entries("optimizer")})
    versions = {"Python": platform.python_version(), "platform": platform.platform()}
    for package in "swarmkit", *plugins, "numpy", "numba", "scipy", "scikit-learn":
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):  # a script's own parts
            versions[package] = importlib.metadata.version(package)
    return versions
