import re
from pathlib import Path

import pytest

import swarmkit

COMBINATORS = {
    "chain": ["chain(pso, nelder_mead)", "chain(de, local)"],
    "restarts": ["restarts(sa, count=3)", "restarts(kmeans)"],
    "portfolio": ["portfolio(abc, ga, aco)"],
    "memetic": ["memetic(ga, nelder_mead)", "memetic(abc, hartigan)"],
    "decompose": ["decompose(local)", "decompose(de)", "chain(nsga2, decompose(local))"],
    "islands": ["islands(abc, pso)", "islands(chain(de, sa), portfolio(ga, islands(abc, ts)))"],
}
RECIPES = [recipe for name in swarmkit.optimizers() for recipe in COMBINATORS.get(name, [name])]
RECIPES.remove("lin_kernighan")  # it takes only tours, on which tests/discrete checks it
RECIPES += ["chain(apc, abc, kmeans)", "chain(peaks, kmeans)", "chain(mixture, swap)"]
RECIPES += ["portfolio(nsga2, restarts(nsga3, count=2))", "memetic(nsga2, local, rounds=2)"]


def recipes_in_the_docs():
    """The quoted hybrids, but for those with a part that only their page defines."""
    root = Path(__file__).parents[1]
    text = "".join(
        page.read_text("utf-8") for page in [root / "README.md", *root.glob("docs/*.md")]
    )
    quoted = re.findall(rf"""["`]((?:{"|".join(COMBINATORS)})\([^"`\n]+\))["`]""", text)
    known = set(swarmkit.optimizers())
    return {each for each in quoted if known >= set(re.findall(r"\b[a-z_]+\b(?!=)", each))}


SLOW = {"surrogate": pytest.param("surrogate", marks=pytest.mark.slow)}  # a millisecond a point


@pytest.mark.parametrize("recipe", [SLOW.get(recipe, recipe) for recipe in RECIPES])
def test_every_optimizer_keeps_the_contract(recipe):
    swarmkit.testing.check_optimizer(recipe)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", sorted(recipes_in_the_docs() - set(RECIPES)))
def test_every_other_hybrid_in_the_docs_keeps_the_contract(recipe):
    swarmkit.testing.check_optimizer(recipe)
