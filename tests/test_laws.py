import pytest

import swarmkit

COMBINATORS = {
    "chain": ["chain(abc, abc(colony=8))"],
    "restarts": ["restarts(abc)"],
    "portfolio": ["portfolio(abc, abc(colony=8))"],
    "memetic": ["memetic(abc, abc(colony=4))"],
    "islands": ["islands(abc, abc(colony=8))"],
}
RECIPES = [recipe for name in swarmkit.optimizers() for recipe in COMBINATORS.get(name, [name])]


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_optimizer_keeps_the_contract(recipe):
    swarmkit.testing.check_optimizer(recipe)
