"""The ants' climb up the pheromone density: section 3.1 of Ghosh et al. (2008), equation 3.

Lengths are in units of δ√2, so that the pheromone at a distance r is exp(−r²).
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, inlined, kernel, spans, spread
from swarmkit.kernels.arrays import aligned, middle_row
from swarmkit.kernels.moments import add_multiple, dot
from swarmkit.kernels.vectors.simd import LANES
from swarmkit_apc.pheromone import Pheromone, Probes, sense

_TOLERANCE = 1e-4  # a shorter mean shift ends the climb
_LONGEST_SECANT_STEP = 0.1
_FLOAT32_RANGE = 256  # within this of the origin, float32 resolves the tolerance
_ANTS_PER_JOB = 1024


class StepRule(NamedTuple):
    """A step is η·Next/n if `literal` (equation 3), and otherwise η times the mean shift."""

    eta: float
    literal: bool
    max_steps: int


class _Ants(NamedTuple):
    """A row for each ant. Its next step is `factor * shift`."""

    locations: Floats
    densities: Floats
    shifts: Floats  # the mean shift: Next (equation 4) over the density (equation 2)
    factors: Floats


def climb(
    points: Floats, weights: Floats, delta: float, rule: StepRule, threads: int
) -> tuple[Floats, Floats]:
    """Where the ant of each point ends its climb, and the density there."""
    unit, count = delta * math.sqrt(2), len(points)
    starts = (points - middle_row(points)) / unit
    ants = _Ants(starts.copy(), np.zeros(count), np.zeros_like(starts), np.zeros(count))
    dtype = np.float32 if max(starts.max(), -starts.min()) < _FLOAT32_RANGE else np.float64
    pheromone = Pheromone.laid_by(starts.astype(dtype), weights)

    def climb_some(span: tuple[int, int]) -> None:
        locations, pulls = aligned((2, 1, points.shape[1], LANES), dtype)
        near_each_other = pheromone.sources.numbers[slice(*span)].copy()
        _climb(pheromone, rule, ants, near_each_other, Probes(locations, pulls, np.empty(LANES)))

    spread(climb_some, spans(count, _ANTS_PER_JOB), threads)
    return points + (ants.locations - starts) * unit, ants.densities


@kernel
def _climb(
    pheromone: Pheromone, rule: StepRule, ants: _Ants, climbing: Integers, probes: Probes
) -> None:
    """In each round every ant tries a step. Those that stop drop out of `climbing`."""
    features, left = ants.locations.shape[1], len(climbing)
    shift = np.empty(features)
    for _ in range(rule.max_steps + 1):
        count, left = left, 0
        for first in range(0, count, LANES):
            for probe in range(LANES):
                _propose_step(ants, climbing[min(first + probe, count - 1)], probes, probe)
            sense(pheromone, probes)
            for probe in range(min(LANES, count - first)):
                for feature in range(features):
                    shift[feature] = probes.pulls[0, feature, probe] / probes.densities[probe]
                ant = climbing[left] = climbing[first + probe]
                left += _step_if_denser(rule, ants, ant, probes.densities[probe], shift)
        if not left:
            break


@inlined
def _propose_step(ants: _Ants, ant: int, probes: Probes, probe: int) -> None:
    """Equation 3: x′ = x + step."""
    for feature in range(ants.locations.shape[1]):
        step = ants.factors[ant] * ants.shifts[ant, feature]
        probes.locations[0, feature, probe] = ants.locations[ant, feature] + step


@inlined
def _step_if_denser(rule: StepRule, ants: _Ants, ant: int, density: float, shift: Floats) -> bool:
    """Move the ant to x′ if the density is greater there. Returns whether it climbs on."""
    # A step of less than twice the mean shift always rises, so there a fall is only rounding.
    if density <= ants.densities[ant] and (rule.eta >= 2 or density == 0):
        return False
    add_multiple(ants.locations[ant], ants.factors[ant], ants.shifts[ant])
    ants.densities[ant] = density
    ants.factors[ant] = _step_factor(rule, density, shift, ants.shifts[ant], ants.factors[ant])
    for feature in range(len(shift)):
        ants.shifts[ant, feature] = shift[feature]
    return dot(shift, shift) > _TOLERANCE**2


@inlined
def _step_factor(
    rule: StepRule, density: float, shift: Floats, last_shift: Floats, last_factor: float
) -> float:
    """The next step as a multiple of the mean shift."""
    if rule.literal:
        return rule.eta * density  # η·Next/n, since the density is already divided by n
    if last_factor == 0 or rule.eta >= 2:
        return rule.eta
    # Where the shift is short and changes slowly, the secant rule says how far it has to go.
    secant = last_factor / max(1 - dot(shift, last_shift) / dot(last_shift, last_shift), 1e-9)
    longest = rule.eta * _LONGEST_SECANT_STEP / math.sqrt(dot(shift, shift))
    return max(rule.eta, min(secant, longest))
