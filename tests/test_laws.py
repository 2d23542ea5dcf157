import pytest

import swarmkit

COMBINATORS = {
    "chain": ["chain(pso, nelder_mead)", "chain(apc, abc, kmeans)", "chain(peaks, kmeans)"],
    "restarts": ["restarts(sa, count=3)", "restarts(kmeans)"],
    "portfolio": ["portfolio(abc, ga, aco)"],
    "memetic": ["memetic(ga, nelder_mead)", "memetic(abc, hartigan)"],
    "islands": ["islands(abc, pso)", "islands(chain(de, sa), portfolio(ga, islands(abc, ts)))"],
}
RECIPES = [recipe for name in swarmkit.optimizers() for recipe in COMBINATORS.get(name, [name])]


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_optimizer_keeps_the_contract(recipe):
    swarmkit.testing.check_optimizer(recipe)
