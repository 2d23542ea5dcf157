"""ACO_R, whose pheromone is an archive of solutions."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import Evaluator, Floats, Integers, Stream, going, inlined, leaf, normal
from swarmkit.kernels.arrays import aligned_zeros
from swarmkit.kernels.selection import Pool, Ranking, copy, price, rank, roulette, survive
from swarmkit.kernels.variation import clip, gaussian
from swarmkit.kernels.vectors.simd import LANES, broadcast, load, store


class Rotation(NamedTuple):
    """A coordinate system that follows the archive, and the arrays that are used to build it."""

    axes: Floats  # orthonormal rows; none if the variables' own axes are used
    coordinates: Floats  # [member, axis]
    residuals: Floats  # [variable, member]: what the axes so far leave of each member's offset
    lengths: Floats  # of the residuals, squared
    work: Floats  # a number for each member
    steps: Floats  # a number for each axis

    @staticmethod
    def empty(members: int, size: int) -> "Rotation":
        shapes = (size, size), (members, size), (size, members), members, members, size
        return Rotation._make(map(np.empty, shapes))


def search_box(
    run: Run, kept: int, ants: int, locality: float, spread: float, rotate: bool
) -> None:
    """Send out ants until the run must pause."""
    space = run.space
    if run.state is None:
        run.state = Pool.of(run.evaluate(run.space.align(run.sample(kept))))
    wheel = np.exp(-0.5 * np.minimum(np.arange(kept) / kept / locality, 30) ** 2).cumsum()
    scratch = Pool.empty(ants, space.size), Ranking.empty(kept), np.empty(ants, np.int64)
    rotation = Rotation.empty(kept, space.size if rotate else 0)
    strip, bounds = aligned_zeros((kept + 1, LANES), np.float64), (space.lower, space.upper)
    run.call(_search, run.state, *scratch, strip, rotation, wheel, spread, *bounds)


@leaf
def _search(
    evaluator: Evaluator,
    archive: Pool,
    ants: Pool,
    ranking: Ranking,
    guides: Integers,
    strip: Floats,
    rotation: Rotation,
    wheel: Floats,
    spread: float,
    lower: Floats,
    upper: Floats,
) -> None:
    while going(evaluator):
        rank(evaluator, archive.values, archive.violations, ranking)
        for ant in range(len(guides)):
            guides[ant] = ranking.order[roulette(evaluator.rng, wheel)]
        if len(rotation.axes):
            _choose_axes(evaluator.rng, archive.x, guides[0], rotation)
            _deviations(rotation.coordinates, guides, spread, strip, ants.x)
            for ant, guide in enumerate(guides):
                _sample_rotated(
                    evaluator.rng, archive.x[guide], rotation, lower, upper, ants.x[ant]
                )
        else:
            _deviations(archive.x, guides, spread, strip, ants.x)
            for ant, guide in enumerate(guides):
                gaussian(evaluator.rng, archive.x[guide], ants.x[ant], lower, upper, ants.x[ant])
        price(evaluator, ants)
        survive(evaluator, archive, ranking.order, ants)


@leaf
def _choose_axes(rng: Stream, archive: Floats, guide: int, rotation: Rotation) -> None:
    """The paper's handling of correlated variables, by Gram–Schmidt.

    Each axis points from the guide to a member, within the subspace that the earlier axes leave.
    The member is drawn in proportion to the fourth power of its distance in that subspace.
    """
    axes, coordinates, residuals, lengths, work, _ = rotation
    size, members = residuals.shape
    lengths[:] = 0
    for i in range(size):
        for member in range(members):
            residuals[i, member] = archive[member, i] - archive[guide, i]
            lengths[member] += residuals[i, member] ** 2
    for axis in range(size):
        longest, total = 0.0, 0.0
        for length in lengths:
            longest = max(longest, length)
        if not 0 < longest < math.inf:  # the archive spans no further direction
            axes[axis:], coordinates[:, axis:] = 0, 0
            return
        for member in range(members):
            total += (lengths[member] / longest) ** 2
            work[member] = total
        chosen = roulette(rng, work)
        norm = math.sqrt(lengths[chosen])
        work[:], lengths[:] = 0, 0
        for i in range(size):
            axes[axis, i] = component = residuals[i, chosen] / norm
            for member in range(members):
                work[member] += component * residuals[i, member]
        for i in range(size):
            component = axes[axis, i]
            for member in range(members):
                residuals[i, member] -= component * work[member]
                lengths[member] += residuals[i, member] ** 2
        for member in range(members):
            coordinates[member, axis] = work[member]


@inlined
def _sample_rotated(
    rng: Stream, guide: Floats, rotation: Rotation, lower: Floats, upper: Floats, ant: Floats
) -> None:
    """Replace `ant`, which holds σ for each axis, by a normal draw about the guide."""
    for axis in range(len(ant)):
        rotation.steps[axis], ant[axis] = ant[axis] * normal(rng), 0
    for axis, step in enumerate(rotation.steps):
        for i in range(len(ant)):
            ant[i] += step * rotation.axes[axis, i]
    for i in range(len(ant)):
        ant[i] = clip(guide[i] + ant[i], lower[i], upper[i])


@inlined
def _deviations(
    archive: Floats, guides: Integers, spread: float, strip: Floats, deviations: Floats
) -> None:
    """σ = ξ · the mean distance of the other members from each guide, along each axis.

    `strip` has a vector for each member, and one more.
    """
    members = len(archive)
    for at in range(0, archive.shape[1], LANES):  # a strip of the archive stays in the CPU's cache
        width = min(LANES, archive.shape[1] - at)
        for member in range(members):
            copy(archive[member, at : at + width], strip[member])
        for ant, guide in enumerate(guides):
            own, total = load(strip, guide), broadcast(0, strip)
            for member in range(members):
                total += abs(load(strip, member) - own)
            store(strip, members, total * (spread / (members - 1)))
            copy(strip[members, :width], deviations[ant, at:])
