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
from swarmkit.metrics.sampling import PAIRWISE_ROWS
from swarmkit.studies import charts, statistics
from swarmkit.studies.study import Study
from swarmkit.studies.tables import Cell, Table, enough_digits, mean_and_sd, split
from swarmkit.studies.trials import Trials

_PAGE_WIDTH = 120  # characters that fit across the page, in a wide font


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
    environment.filters["split"] = lambda table: split(table, _PAGE_WIDTH)
    template = importlib.resources.files("swarmkit.studies").joinpath("report.html")
    verdict = study.test()
    is_ranked = verdict.pairs and verdict.count
    text = environment.from_string(template.read_text("utf-8")).render(
        study=study,
        summaries=summaries,
        verdict=verdict,
        alpha=statistics.ALPHA,
        ranking=charts.critical_difference(verdict) if is_ranked else None,
        problems=[_problem(study.only(name), trials) for name, trials in plan.items()],
        failures=Counter((run.problem, run.optimizer, run.error) for run in study.failures),
        versions=versions,
    )
    return printable(text)


def _problem(study: Study, trials: Trials) -> dict[str, Any]:
    """A section of the page, from a study of that problem alone."""
    runs = {
        name: list(each) for name, each in itertools.groupby(study.runs, lambda run: run.optimizer)
    }
    return {
        "name": trials.name,
        "description": _description(trials),
        "table": _details(study),
        "chart": charts.convergence(runs, study.maximized[0]),
        "verdict": study.test(),
        "recipes": {
            name: str(each) for name, each in trials.optimizers.items() if name != str(each)
        },
    }


def _description(trials: Trials) -> str:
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
    notes = list(trials.case.notes)
    if isinstance(problem, ClusteringProblem) and len(problem.data) > PAIRWISE_ROWS:
        notes += [
            f"{name} is taken on a sample of {PAIRWISE_ROWS:,} rows."
            for name, index in trials.indices.items()
            if index.pairwise and not index.needs_truth
        ]
    return " ".join([f"{task}. Each run {budget}.", *notes])


def _details(study: Study) -> Table:
    values, seconds, spent = (study.usable(name)[0] for name in ("value", "seconds", "evaluations"))
    ranks, rows = study.ranks()[0], []
    digits = enough_digits(values, ranks, 7)
    for each in ranks.argsort(kind="stable"):
        rows.append(
            [
                Cell(study.optimizers[each]),
                Cell(mean_and_sd(values[each], digits), ranks[each] == ranks.min()),
                *(
                    Cell(number_text(value, digits))
                    for value in _best_median_worst(values[each], study.maximized[0])
                ),
                Cell(mean_and_sd(seconds[each], 3)),
                Cell(mean_and_sd(spent[each], 2)),
            ]
        )
    return Table(["Optimizer", "Value", "Best", "Median", "Worst", "Seconds", "Evaluations"], rows)


def _best_median_worst(values: Floats, maximize: bool) -> list[float]:
    """The best, median and worst of the usable values."""
    usable = values[~np.isnan(values)].tolist() or [np.nan]
    return [min(usable), median(usable), max(usable)][:: -1 if maximize else 1]


def _image(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
