"""Model-based clustering of numbers, categories and flags. `learning` runs these steps.

1. `encoding`: numbers are standardised and long tails warped by asinh; levels become indicators.
2. `search`: on a sample, EM (`em`, `forms`, `gaps`) runs from several starts, or without k on ever
   more components, and components are swapped.
3. `overlap`: without k, a gain in ICL is discounted where no valleys part the components.
4. `fitting`: the best fit is refined on more rows, and labels all of them.
"""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class Mixture(swarmkit.Partitioner):
    """A mixture of Gaussians for numbers and multinomials for categories, which allows gaps.

    EM (Dempster, Laird and Rubin 1977) is restarted by swaps of components. The form of the
    covariances, and k if it is not given, are chosen by ICL (Biernacki, Celeux and Govaert 2000).
    The units of the columns make no difference.
    """

    finds_k: ClassVar[bool] = True
    needs_coordinates: ClassVar[bool] = False

    covariance: str = parameter(
        "auto", "the form of the covariances", choices=("auto", "diagonal", "shared", "full")
    )
    robust: bool = parameter(
        True,
        "set wild rows aside, shorten long tails, treat a column of two values as a flag, and use "
        "priors; False is plain maximum likelihood",
    )
    sample: int | None = parameter(
        None,
        "the rows in the search; by default 1,000, more for a large k and fewer if they are wide",
        at_least=10,
        at_most=1_000_000,
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        rows = swarmkit.ClusteringProblem.require(problem, coordinates=False).rows
        if not rows.have_columns:
            raise swarmkit.Unsuitable("needs a table of numbers or categories")
        return super().choose_space(problem)

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_mixture.learning import learn

        run.model = model = learn(self, run)
        return model.predict(model.rows, threads=run.threads)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"mixture": Mixture}
