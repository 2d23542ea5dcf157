"""A study as one HTML page that needs no other file and runs no script."""

import base64
import importlib.resources
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

import jinja2
import numpy as np

from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Floats
from swarmkit.core.wording import counted, number_text, printable
from swarmkit.studies import charts, statistics
from swarmkit.studies.study import Study
from swarmkit.studies.tables import Cell, Table, mean_and_sd
from swarmkit.studies.trials import Trials


def page(
    study: Study,
    summaries: Sequence[Table],
    plan: Mapping[str, Trials],
    versions: Sequence[dict[str, str]],
) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "image": _image, "number": number_text}
    template = importlib.resources.files("swarmkit.studies").joinpath("report.html")
    verdict = study.test()
    is_ranked = verdict.pairs and verdict.count
    text = environment.from_string(template.read_text("utf-8")).render(
        study=study,
        summaries=summaries,
        verdict=verdict,
        alpha=statistics.ALPHA,
        ranking=charts.critical_difference(verdict) if is_ranked else None,
        problems=[_problem(study, at, trials) for at, trials in enumerate(plan.values())],
        failures=Counter((run.problem, run.optimizer, run.error) for run in study.failures),
        versions=versions,
    )
    return printable(text)


def _problem(study: Study, at: int, trials: Trials) -> dict[str, Any]:
    count = len(study.optimizers) * len(study.seeds)
    records = study.runs[at * count : (at + 1) * count]
    runs = {
        name: list(each) for name, each in itertools.groupby(records, lambda run: run.optimizer)
    }
    return {
        "name": trials.name,
        "facts": _facts(trials),
        "table": _details(study, at),
        "chart": charts.convergence(runs, study.maximized[at]),
        "verdict": study.test(problem=trials.name),
        "recipes": {
            name: str(each) for name, each in trials.optimizers.items() if name != str(each)
        },
    }


def _facts(trials: Trials) -> str:
    problem, options = trials.case.problem, trials.options
    aim = "Maximise" if problem.maximize else "Minimise"
    if isinstance(problem, ClusteringProblem):
        rows, features = problem.data.shape
        clusters = f"k = {problem.k}" if problem.k else "k to be found"
        task = (
            f"{aim} {problem.criterion.name} on {rows:,} rows of {features:,} features, {clusters}"
        )
    else:
        task = f"{aim} a function of {problem.space.size:,} variables"
    if problem.constrained:
        task += f", under constraints (handler {options['handler']})"
    limits = [
        f"{limit:,} {unit}"
        for unit in ("evaluations", "seconds")
        if (limit := options[f"max_{unit}"]) is not None
    ]
    budget = f"may take {' or '.join(limits)}" if limits else "stops by its optimizer's own rule"
    return " ".join([f"{task}. Each run {budget}.", *trials.case.notes])


def _details(study: Study, at: int) -> Table:
    values, seconds, spent = (
        study.usable(name)[at] for name in ("value", "seconds", "evaluations")
    )
    ranks, rows = study.ranks()[at], []
    for each in ranks.argsort(kind="stable"):
        rows.append(
            [
                Cell(study.optimizers[each]),
                Cell(mean_and_sd(values[each], 7), ranks[each] == ranks.min()),
                *(Cell(number_text(mark, 7)) for mark in _marks(values[each], study.maximized[at])),
                Cell(mean_and_sd(seconds[each], 3)),
                Cell(mean_and_sd(spent[each], 2)),
            ]
        )
    return Table(["Optimizer", "Value", "Best", "Median", "Worst", "Seconds", "Evaluations"], rows)


def _marks(values: Floats, maximize: bool) -> list[float]:
    """The best, median and worst of the usable values."""
    usable = values[~np.isnan(values)].tolist() or [np.nan]
    return [min(usable), median(usable), max(usable)][:: -1 if maximize else 1]


def _image(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
