"""Scoring the Pareto fronts of a study's runs against one another."""

from collections.abc import Sequence

import attrs
import numpy as np

from swarmkit.core.problem import Problem
from swarmkit.studies.records import Record

IGD_PLUS = "igd_plus"


def scored(runs: Sequence[Record], problem: Problem) -> list[Record]:
    """One problem's runs, with the hypervolume as their value and IGD+ as an index.

    The front of all the runs together stands for the true one. Objectives are scaled so that it
    lies between 0 and 1, and the reference point is 1.1 in each.
    """
    if problem.objectives == 1 or not (usable := [run for run in runs if run.fronts]):
        return list(runs)
    import moocore

    from swarmkit.core.fronts.indicators import hypervolume, igd_plus
    from swarmkit.core.fronts.subsets import REFERENCE, extent

    sign, reference = -1.0 if problem.maximize else 1.0, [REFERENCE] * problem.objectives
    best = moocore.filter_dominated(sign * np.concatenate([run.fronts[-1] for run in usable]))
    ideal, ranges = extent(best)

    def score(run: Record) -> Record:
        fronts = [(sign * np.array(front) - ideal) / ranges for front in run.fronts]
        volumes = [hypervolume(front, reference) for front in fronts]
        return attrs.evolve(
            run,
            value=volumes[-1],
            indices={IGD_PLUS: igd_plus(fronts[-1], (best - ideal) / ranges)},
            curve=attrs.evolve(run.curve, values=volumes),
        )

    return [score(run) if run.fronts else run for run in runs]
