"""The fitted constants, by paired runs on BBOB's instances 1, 2 and 20 to 998 in 2 to 10 variables,
with and without noise, and on the mixed problems of the benchmarks with seeds 0 to 5."""

from typing import NamedTuple


class Prior(NamedTuple):
    """A normal distribution for the logarithm of a parameter, with bounds and the longest step."""

    mean: float
    deviation: float
    lower: float
    upper: float
    step: float


# The covariance. The first two are fixed, and wide enough not to bias the trend.
LINEAR, ISOTROPIC = 4.0, 0.6
PRIORS = {
    "frequency": Prior(0.8, 1, -3, 2.5, 0.3),
    "quadratic": Prior(-1, 4, -30, 4, 2),
    "matern": Prior(0, 4, -30, 4, 2),
    "noise": Prior(-12, 8, -40, 0, 2),
    "relative": Prior(-9, 4, -30, -4.5, 2),
    "warp": Prior(3, 2, -20, 11, 1),
}
LEAST_WARP = 0.25  # a quantile of the values' sizes, below which the warp stays linear

# The metric. The deviations are for 5 numbers, and go as one over the root of their count.
CHOICE = Prior(-1, 1, -6, 6, 0.3)
SCALE = Prior(0, 0.6, -6, 6, 0.3)
ROTATION = Prior(0, 0.22, -6, 6, 0.3)
MOST_ROTATED = 20  # numbers; beyond, the metric is diagonal

# Fitting
FIRST_STEPS, STEPS = 4, 2
NEAREST, NEAREST_PER_VARIABLE, MOST_NEAREST = 15, 8, 300  # the points that a model is fitted to

# The trust region. Lengths are root mean squares over the numbers, in widths of the box.
DESIGN_STEP, FIRST_RADIUS, MOST_RADIUS, LEAST_RADIUS = 0.25, 0.17, 0.45, 1e-9
GROWTH = 1.5  # the radius is at least this many times the last successful step
HALVING = 3.0  # failures that halve it, times the root of the number of variables
ANISOTROPY = 0.6  # the power of the metric that shapes it
GLOBAL_PERIOD = 3  # with choices or integers, every such point may lie anywhere

# The acquisition
EXPLORATION = 1.3  # the factor on the model's standard deviation
CANDIDATES, REFINEMENTS, REFINEMENT_SHRINK = 100, 2, 0.7
DISCRETE_CHANGES = 0.7  # in a candidate, if every variable is discrete
