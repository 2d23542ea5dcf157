"""The forms that the components' covariances may take, and the M step of each.

Arrays lead with two axes: the mixtures that are fitted side by side, and their components.
"""

import functools
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Floats, Integers, leaf
from swarmkit.kernels.moments import add_multiple, dot, whiten
from swarmkit_mixture import constants
from swarmkit_mixture.gaps import Gaps


class Moments(NamedTuple):
    """Sums over the rows, whose weights add up to 1, times each component's responsibility."""

    shares: Floats
    sums: Floats
    products: Floats  # those of `Form.pairs`
    total: Floats  # Σ x·xᵀ over all components, for a form without products


class Prior(NamedTuple):
    row: float  # the weight of one row of the prior; 0 for maximum likelihood
    floors: Floats


class Gaussians(NamedTuple):
    """log density = constant + linear·x + quadratic·(products of x), less what all share."""

    constants: Floats
    linear: Floats
    quadratic: Floats
    precisions: Floats


class Form(ABC):
    name: str

    @abstractmethod
    def pairs(self, features: int) -> tuple[Integers, Integers]:
        """The features whose products have a coefficient in each component."""

    @abstractmethod
    def parameters(self, k: int, features: int) -> int:
        """How many numbers the k covariances hold."""

    @abstractmethod
    def maximize(self, moments: Moments, prior: Prior) -> Gaussians: ...

    def shared_term(self, gaussians: Gaussians, total: Floats) -> Floats | float:
        """The mean of the part of the log density that is the same in every component."""
        return 0.0

    def integrate_gaps(self, gaps: Gaps, gaussians: Gaussians, log_densities: Floats) -> None:
        """Turn log densities with 0 in each gap into those of the observed numbers alone."""
        gaps.integrate(gaussians.linear, gaussians.precisions, log_densities)

    @abstractmethod
    def fill_gaps(
        self, gaps: Gaps, gaussians: Gaussians, responsibilities: Floats, moments: Moments
    ) -> Moments:
        """The moments with their expected values in the gaps, instead of 0."""


class Diagonal(Form):
    """Each component has its own variances, and no correlations."""

    name = "diagonal"

    def pairs(self, features: int) -> tuple[Integers, Integers]:
        return np.arange(features), np.arange(features)

    def parameters(self, k: int, features: int) -> int:
        return k * features

    def maximize(self, moments: Moments, prior: Prior) -> Gaussians:
        shares, rows = moments.shares[..., None], 3 * constants.POOLED_PRIOR * prior.row
        means = moments.sums / shares
        scatters = np.maximum(moments.products - moments.sums * means, 0)
        scatters += rows * scatters.sum(axis=1, keepdims=True)
        precisions = 1 / (scatters / (shares + rows) + prior.floors)
        linear = precisions * means
        terms = np.log(precisions) - linear * means - precisions * prior.floors
        return Gaussians(0.5 * terms.sum(axis=-1), linear, -0.5 * precisions, precisions)

    def integrate_gaps(self, gaps: Gaps, gaussians: Gaussians, log_densities: Floats) -> None:
        _, linear, _, precisions = gaussians
        log_densities += 0.5 * (linear**2 / precisions - np.log(precisions)) @ gaps.missing

    def fill_gaps(
        self, gaps: Gaps, gaussians: Gaussians, responsibilities: Floats, moments: Moments
    ) -> Moments:
        missing, variances = responsibilities @ gaps.missing.T, 1 / gaussians.precisions
        means = gaussians.linear * variances
        return moments._replace(
            sums=moments.sums + missing * means,
            products=moments.products + missing * (means**2 + variances),
        )


class Shared(Form):
    """All components have one covariance, so the boundaries between them are flat."""

    name = "shared"

    def pairs(self, features: int) -> tuple[Integers, Integers]:
        return np.arange(0), np.arange(0)

    def parameters(self, k: int, features: int) -> int:
        return features * (features + 1) // 2

    def maximize(self, moments: Moments, prior: Prior) -> Gaussians:
        means = moments.sums / moments.shares[..., None]
        covariances = moments.total - moments.sums.mT @ means
        constant, linear, precisions = _invert(covariances[:, None], means, prior)
        return Gaussians(constant, linear, moments.products, precisions)

    def shared_term(self, gaussians: Gaussians, total: Floats) -> Floats:
        return -0.5 * np.einsum("sij,ij->s", gaussians.precisions[:, 0], total)

    def fill_gaps(
        self, gaps: Gaps, gaussians: Gaussians, responsibilities: Floats, moments: Moments
    ) -> Moments:
        sums, squares = gaps.expected(gaussians.linear, gaussians.precisions, responsibilities)
        return moments._replace(sums=moments.sums + sums, total=moments.total + squares.sum(axis=1))


class Full(Form):
    """Each component has its own covariance, shrunk toward the pooled one."""

    name = "full"

    def pairs(self, features: int) -> tuple[Integers, Integers]:
        return _triangle(features).pairs

    def parameters(self, k: int, features: int) -> int:
        return k * features * (features + 1) // 2

    def maximize(self, moments: Moments, prior: Prior) -> Gaussians:
        features = moments.sums.shape[-1]
        triangle, rows = _triangle(features), (features + 2) * constants.POOLED_PRIOR * prior.row
        means = moments.sums / moments.shares[..., None]
        scatters = moments.products.take(triangle.places, axis=-1)
        scatters -= moments.sums[..., None] * means[..., None, :]
        scatters += rows * scatters.sum(axis=1, keepdims=True)
        scatters /= (moments.shares + rows)[..., None, None]
        constant, linear, precisions = _invert(scatters, means, prior)
        quadratic = precisions[..., *triangle.pairs] * triangle.factors
        return Gaussians(constant, linear, quadratic, precisions)

    def fill_gaps(
        self, gaps: Gaps, gaussians: Gaussians, responsibilities: Floats, moments: Moments
    ) -> Moments:
        sums, squares = gaps.expected(gaussians.linear, gaussians.precisions, responsibilities)
        products = moments.products + squares[..., *self.pairs(sums.shape[-1])]
        return moments._replace(sums=moments.sums + sums, products=products)


FORMS = {form.name: form for form in (Diagonal(), Shared(), Full())}


def _invert(covariances: Floats, means: Floats, prior: Prior) -> tuple[Floats, Floats, Floats]:
    """The constants, linear terms and precisions of Gaussians, once their prior is applied."""
    features = len(prior.floors)
    constant, linear = np.empty(means.shape[:2]), np.empty(means.shape)
    inflation = 1 + (features * prior.row) ** 2  # shrinks correlations where rows are few
    scratch = np.empty((features, features))
    _invert_each(
        covariances, np.ascontiguousarray(means), inflation, prior.floors, scratch, constant, linear
    )
    return constant, linear, covariances


@leaf
def _invert_each(
    covariances: Floats,
    means: Floats,
    inflation: float,
    floors: Floats,
    root: Floats,
    constant: Floats,
    linear: Floats,
) -> None:
    """A mixture has a covariance for each component, or one for all. Precisions replace them."""
    log_determinant = 0.0
    for mixture in range(len(means)):
        for component in range(means.shape[1]):
            matrix = covariances[mixture, component % covariances.shape[1]]
            if component < covariances.shape[1]:
                for i in range(len(matrix)):
                    matrix[i, i] = inflation * matrix[i, i] + floors[i]
                log_determinant = _to_precision(matrix, root)
            mean, terms = means[mixture, component], log_determinant
            for i in range(len(matrix)):
                linear[mixture, component, i] = product = dot(matrix[i], mean)
                terms += product * mean[i] + matrix[i, i] * floors[i]
            constant[mixture, component] = -0.5 * terms


@leaf
def _to_precision(matrix: Floats, root: Floats) -> float:
    """Invert LLᵀ in place as L⁻ᵀL⁻¹, and return the log of its determinant."""
    features = len(matrix)
    for i in range(features):
        for j in range(features):
            root[i, j] = i == j
    log_determinant = 2 * whiten(root, matrix, 0.0)
    for i in range(features):
        for j in range(features):
            matrix[i, j] = 0.0
        for j in range(i, features):
            add_multiple(matrix[i], root[j, i], root[j])
    return log_determinant


class _Triangle(NamedTuple):
    pairs: tuple[Integers, Integers]
    places: Integers  # of each entry of a symmetric matrix among the pairs
    factors: Floats  # of each pair in −½·xᵀPx


@functools.cache
def _triangle(features: int) -> _Triangle:
    i, j = np.triu_indices(features)
    places = np.empty((features, features), np.intp)
    places[i, j] = places[j, i] = np.arange(len(i))
    return _Triangle((i, j), places, np.where(i == j, -0.5, -1.0))
