"""ACO_R, whose pheromone is an archive of solutions."""

import numpy as np

from swarmkit import Run
from swarmkit.kernels import Evaluator, Floats, Integers, going, inlined, leaf
from swarmkit.kernels.selection import Pool, Ranking, price, rank, roulette, survive
from swarmkit.kernels.variation import gaussian
from swarmkit.kernels.vectors.simd import LANES, broadcast, load_within, store_within


def search_box(run: Run, kept: int, ants: int, locality: float, spread: float) -> None:
    """Send out ants until the slice ends."""
    space = run.space
    if run.state is None:
        run.state = Pool.of(run.evaluate(run.problem.align(run.sample(kept))))
    wheel = np.exp(-0.5 * np.minimum(np.arange(kept) / kept / locality, 30) ** 2).cumsum()
    scratch = Pool.empty(ants, space.size), Ranking.empty(kept), np.empty(ants, np.int64)
    run.call(_search, run.state, *scratch, wheel, spread, space.lower, space.upper)


@leaf
def _search(
    evaluator: Evaluator,
    archive: Pool,
    ants: Pool,
    ranking: Ranking,
    guides: Integers,
    wheel: Floats,
    spread: float,
    lower: Floats,
    upper: Floats,
) -> None:
    while going(evaluator):
        rank(evaluator, archive.values, archive.violations, ranking)
        for ant in range(len(guides)):
            guides[ant] = ranking.order[roulette(evaluator.rng, wheel)]
        _measure(archive.x, guides, spread, ants.x)
        for ant, guide in enumerate(guides):
            gaussian(evaluator.rng, archive.x[guide], ants.x[ant], lower, upper, ants.x[ant])
        price(evaluator, ants)
        survive(evaluator, archive, ranking.order, ants)


@inlined
def _measure(archive: Floats, guides: Integers, spread: float, deviations: Floats) -> None:
    """σ = ξ · the mean distance of the other members from each guide, in each variable."""
    for at in range(0, archive.shape[1], LANES):  # a strip of the archive stays in the CPU's cache
        for ant, guide in enumerate(guides):
            own, total = load_within(archive[guide], at), broadcast(0, archive)
            for member in range(len(archive)):
                total += abs(load_within(archive[member], at) - own)
            store_within(deviations[ant], at, total * (spread / (len(archive) - 1)))
