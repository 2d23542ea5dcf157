"""A study's study.json, and telling whether its saved runs belong to the call at hand."""

import contextlib
import importlib.metadata
import json
import math
import platform
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import attrs

from swarmkit.checkpoints.identity import Identity, describe_part, difference
from swarmkit.checkpoints.probes import PROBES, Probe, edit
from swarmkit.core.parameters import typed
from swarmkit.registry.catalog import catalog
from swarmkit.studies.records import Record
from swarmkit.studies.trials import Trials

FORMAT, VERSION = "swarmkit study", 1


@attrs.frozen
class Settings:
    """`problems` and `optimizers` (by problem) go by name. `versions` has each set that ran."""

    seed: int = typed(int)
    runs: int = typed(int, default=0)
    problems: dict[str, Identity] = typed(dict, dict, factory=dict)
    optimizers: dict[str, dict[str, Identity]] = typed(dict, dict, factory=dict)
    versions: list[dict[str, str]] = typed(list, dict, factory=list)

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            stored = json.loads(file.read_bytes())
            if (stored.pop("format"), version := stored.pop("version")) != (FORMAT, VERSION):
                raise ValueError(f"it has version {version!r:.20}; this swarmkit reads {VERSION}")
            return cls(**stored)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is damaged, or is not a study's: {error}") from error

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(self)}, indent=1)

    def joined_by(self, plan: Mapping[str, Trials], seed: int, runs: int) -> "Settings":
        """Whatever the plan leaves out stays, as its runs do in the journal."""
        problems = self.problems | {name: trials.identity() for name, trials in plan.items()}
        optimizers = self.optimizers | {
            name: self.optimizers.get(name, {}) | _identities(trials)
            for name, trials in plan.items()
        }
        now = _versions()
        versions = self.versions if now in self.versions else [*self.versions, now]
        return Settings(seed, runs, problems, optimizers, versions)

    def change(self, plan: Mapping[str, Trials], seed: int, saved: Iterable[Record]) -> str:
        """What sets a call apart from the one that made the saved runs; empty if nothing does."""
        runs = defaultdict[str, list[Record]](list)  # by problem
        for record in saved:
            if not record.error:
                runs[record.problem].append(record)
        if runs and seed != self.seed:
            return f"the seed was {self.seed} and is now {seed}"
        for name, trials in plan.items():
            if name in runs and (change := self._change_of(trials, runs[name])):
                return f"for {name}, {change}"
        return ""

    def _change_of(self, trials: Trials, runs: list[Record]) -> str:
        change = difference(self.problems.get(trials.name, {}), trials.identity())
        for label, now in _identities(trials).items():
            if not change and any(run.optimizer == label for run in runs):
                before = self.optimizers.get(trials.name, {}).get(label)
                change = difference(before if isinstance(before, dict) else {}, now)
        problem, first, best = trials.case.problem, runs[0], None
        if first.x and not math.isnan(first.value):
            best = Probe(first.x, [first.value, first.violation], problem.space.kind)
        return change or edit(problem, best, [each for run in runs for each in run.probes][:PROBES])


def _identities(trials: Trials) -> dict[str, Identity]:
    return {label: describe_part(repr(label), each) for label, each in trials.optimizers.items()}


def _versions() -> dict[str, str]:
    plugins = sorted({entry.package for entry in catalog().entries("optimizer")})
    versions = {"Python": platform.python_version(), "platform": platform.platform()}
    for package in "swarmkit", *plugins, "numpy", "numba", "scipy", "scikit-learn":
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):  # a script's own parts
            versions[package] = importlib.metadata.version(package)
    return versions
