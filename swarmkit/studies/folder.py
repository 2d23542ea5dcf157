"""A study's output folder: what was asked, each run as it ends, and the report."""

import contextlib
import csv
import io
import json
import math
import os
import re
import secrets
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from pathlib import Path

from swarmkit.checkpoints.identity import refusal
from swarmkit.checkpoints.lock import Lock
from swarmkit.core.atomic import write_whole
from swarmkit.core.parameters import as_path
from swarmkit.core.wording import printable
from swarmkit.studies.records import Key, Record
from swarmkit.studies.settings import Settings
from swarmkit.studies.study import Study
from swarmkit.studies.trials import Trials

SETTINGS, JOURNAL, RUNS, REPORT = "study.json", "runs.jsonl", "runs.csv", "report.html"
MARKDOWN, LATEX, FIGURES = "tables.md", "tables.tex", "figures"

_FIRST_COLUMNS = ("problem", "optimizer", "seed", "value", "evaluations", "seconds")
_LAST_COLUMNS = ("k", "violation", "stop_reason", "error")


def fresh_seed() -> int:
    return secrets.randbits(20)


@contextlib.contextmanager
def opened(
    path: str | os.PathLike[str] | None, plan: Mapping[str, Trials], seed: int | None
) -> Iterator["Folder | None"]:
    """A study's folder, if it has one. No other study can write to it meanwhile."""
    if path is None:
        yield None
        return
    folder = as_path("output", path)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"the output {folder} must be a folder, but is a file")
    folder.mkdir(parents=True, exist_ok=True)
    lock = Lock(folder / SETTINGS)
    try:
        yield Folder(folder, plan, seed)
    finally:
        lock.release()


class Folder:
    """The journal is the record, and only grows. The other files are made from it."""

    def __init__(self, path: Path, plan: Mapping[str, Trials], seed: int | None) -> None:
        self._path, self._plan = path, plan
        self._indices = list(dict.fromkeys(name for each in plan.values() for name in each.indices))
        saved = self._read_settings()
        if seed is None:
            seed = saved.seed if saved else fresh_seed()
        self.seed, self._settings = int(seed), saved or Settings(int(seed))
        self._done = {record.key: record for record in read_journal(self._path / JOURNAL)}
        if change := self._settings.change(plan, self.seed, self._done.values()):
            raise refusal(path, change)

    def resume(self, keys: Sequence[Key]) -> dict[Key, Record]:
        """Save the settings, and give those of these runs that need not be done again."""
        runs = len({seed for *_, seed in keys})
        self._settings = self._settings.joined_by(self._plan, self.seed, runs)
        self._write(SETTINGS, self._settings.to_json())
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

    def finish(self, study: Study, control: str) -> None:
        from swarmkit.studies import report

        self._indices = list(study.indices)
        self._write_runs(study.runs)
        (self._path / FIGURES).mkdir(exist_ok=True)
        for name, content in report.files(study, self._plan, self._settings.versions, control):
            write_whole(self._path / name, content, durable=False)  # the journal can make it again

    def _read_settings(self) -> Settings | None:
        if (file := self._path / SETTINGS).exists():
            return Settings.read(file)
        for name in JOURNAL, RUNS, REPORT, MARKDOWN, LATEX, FIGURES:
            if (self._path / name).exists():
                raise ValueError(f"{self._path / name} is no study's, and would be overwritten")
        return None

    def _write_runs(self, records: Iterable[Record]) -> None:
        header = [*_FIRST_COLUMNS, *self._indices, *_LAST_COLUMNS]
        self._write(RUNS, _csv([header, *map(self._row, records)]))

    def _row(self, record: Record) -> list[object]:
        first, last = attrgetter(*_FIRST_COLUMNS)(record), attrgetter(*_LAST_COLUMNS)(record)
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


def _csv(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """Text stays on one line, and gets a `'` in front if a spreadsheet would run it."""
    if isinstance(value, str):
        return re.sub(r"^(?=[-+=@])", "'", printable(value, 2_000))
    return None if isinstance(value, float) and math.isnan(value) else value
