"""A study as tables, figures, and one HTML page that needs no other file and runs no script."""

import base64
import importlib.resources
import itertools
import operator
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Floats
from swarmkit.core.wording import counted, number_text, printable
from swarmkit.metrics.sampling import PAIRWISE_ROWS
from swarmkit.studies import charts, statistics, tables
from swarmkit.studies.folder import FIGURES, LATEX, MARKDOWN, REPORT
from swarmkit.studies.study import Study
from swarmkit.studies.tables import Cell, Table, enough_digits, mean_and_sd, split
from swarmkit.studies.trials import Trials

_PAGE_WIDTH = 140  # characters that fit across the page, in a wide font
_ECDF_POINTS = 200
_OPTIMIZER = operator.attrgetter("optimizer")


def files(
    study: Study, plan: Mapping[str, Trials], versions: Sequence[dict[str, str]], control: str
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file. The other optimizers are tested against `control`."""
    summaries = {measure: tables.summary(study, measure) for measure in tables.measures(study)}
    if any(study.goals):
        summaries["successes"] = tables.successes(study)
    if len(study.optimizers) > 1:
        summaries["against"] = tables.against(study, control, tables.main_measure(study))
    yield MARKDOWN, "\n".join(map(tables.markdown, summaries.values())).encode()
    titled = (f"% {each.header[0]}\n{tables.latex(each)}" for each in summaries.values())
    yield LATEX, "\n".join(titled).encode()
    images = {}
    for name, figure in _figures(study):
        images[name] = charts.rendered(figure, "svg")
        yield f"{FIGURES}/{name}.svg", images[name]
        yield f"{FIGURES}/{name}.pdf", charts.rendered(figure, "pdf")
    yield REPORT, _page(study, summaries, images, plan, versions).encode()


def _figures(study: Study) -> Iterator[tuple[str, Figure]]:
    if (verdict := study.test()).pairs and verdict.count:
        yield "ranks", charts.critical_difference(verdict)
    if any(study.goals):
        longest = np.nanmax(study.values("evaluations"), initial=10)
        budgets = np.geomspace(1, longest, _ECDF_POINTS)
        yield "ecdf", charts.ecdf(study.optimizers, budgets, study.ecdf(budgets))
    for number, problem in enumerate(study.problems, 1):
        one = study.only(problem)
        runs = {name: list(each) for name, each in itertools.groupby(one.runs, _OPTIMIZER)}
        if figure := charts.convergence(runs, one.maximized[0]):
            yield _convergence_name(number, problem), figure


def _convergence_name(number: int, problem: str) -> str:
    return "-".join(["convergence", str(number), *re.findall("[a-z0-9]+", problem.lower()[:40])])


def _page(
    study: Study,
    summaries: Mapping[str, Table],
    images: Mapping[str, bytes],
    plan: Mapping[str, Trials],
    versions: Sequence[dict[str, str]],
) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "image": _image, "number": number_text}
    environment.filters["split"] = lambda table: split(table, _PAGE_WIDTH)
    template = importlib.resources.files("swarmkit.studies").joinpath("report.html")
    text = environment.from_string(template.read_text("utf-8")).render(
        study=study,
        summaries=summaries,
        main=summaries[tables.main_measure(study)],
        verdict=study.test(),
        alpha=statistics.ALPHA,
        runs_needed=statistics.blocks_needed("runs", len(study.optimizers) - 1),
        has_unusable=np.isnan(study.usable()).any(),
        images=images,
        problems=[_problem(study.only(name), plan[name], n) for n, name in enumerate(plan, 1)],
        failures=Counter((run.problem, run.optimizer, run.error) for run in study.failures),
        versions=versions,
    )
    return printable(text)


def _problem(study: Study, trials: Trials, number: int) -> dict[str, Any]:
    """A section of the page, from a study of that problem alone."""
    return {
        "name": trials.name,
        "description": _description(trials),
        "table": _details(study),
        "chart": _convergence_name(number, trials.name),
        "verdict": study.test(),
        "recipes": {
            name: str(each)
            for name, each in trials.optimizers.items()
            if name.replace(" ", "") != str(each).replace(" ", "")
        },
    }


def _description(trials: Trials) -> str:
    problem, options = trials.case.problem, trials.options
    aim = "Maximise" if problem.maximize else "Minimise"
    if isinstance(problem, ClusteringProblem):
        rows, features = problem.rows.values.shape
        clusters = f"k = {problem.k}" if problem.k else "k to be found"
        name = problem.criterion.name
        if problem.metric and problem.is_sum:
            name = f"the sum of {problem.metric} dissimilarities"
        task = f"{aim} {name} on {rows:,} rows of {features:,} features, {clusters}"
        if problem.has_medoids:
            task += ", with rows for centres"
    else:
        task = f"{aim} a function of {problem.space.size:,} variables"
    if problem.objectives > 1:
        task += f" for {problem.objectives} objectives; the value is the front's hypervolume"
    if problem.constrained:
        task += f", under constraints (handler {options['handler']})"
    if problem.optimum is not None:
        task += f". The optimum is {problem.optimum:.10g}, to be met within {problem.tolerance:.2g}"
    limits = [
        f"{limit:,} {unit}"
        for unit in ("evaluations", "seconds")
        if (limit := options[f"max_{unit}"]) is not None
    ]
    budget = f"may take {' or '.join(limits)}" if limits else "stops by its optimizer's own rule"
    notes = list(trials.case.notes)
    if isinstance(problem, ClusteringProblem) and len(problem.rows) > PAIRWISE_ROWS:
        notes += [
            f"{name} is taken on a sample of {PAIRWISE_ROWS:,} rows."
            for name, index in trials.indices.items()
            if index.pairwise and not index.needs_truth
        ]
    return " ".join([f"{task}. Each run {budget}.", *notes])


def _details(study: Study) -> Table:
    measure = tables.main_measure(study)
    values, seconds, spent = (study.usable(name)[0] for name in (measure, "seconds", "evaluations"))
    more_is_better = study.maximized[0] and measure == "value"
    ranks, rows = study.ranks()[0], []
    digits = enough_digits(values, ranks, tables.DIGITS[measure])
    for each in ranks.argsort(kind="stable"):
        rows.append(
            [
                Cell(study.optimizers[each]),
                Cell(mean_and_sd(values[each], digits), ranks[each] == ranks.min()),
                *(
                    Cell(number_text(value, digits))
                    for value in _best_median_worst(values[each], more_is_better)
                ),
                Cell(mean_and_sd(seconds[each], 3)),
                Cell(mean_and_sd(spent[each], 2)),
            ]
        )
    titles = tables.TITLES[measure], "Best", "Median", "Worst", "Seconds", "Evaluations"
    return Table(["Optimizer", *titles], rows)


def _best_median_worst(values: Floats, maximize: bool) -> list[float]:
    """The best, median and worst of the usable values."""
    usable = values[~np.isnan(values)].tolist() or [np.nan]
    return [min(usable), median(usable), max(usable)][:: -1 if maximize else 1]


def _image(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
