"""The rules for ending and restarting a search, fitted on BBOB in 5 to 30 variables.

The rates of CMA-ES itself are Hansen's, in `rates`. Lengths are shares of the box.
"""

# Ending an attempt
FLAT, TINY = 1e-12, 1e-14  # a relative spread of values, and a scale, at which it has converged
HOPELESS = 0.01  # a spread of values below this share of the gap to the run's best
NARROW = 0.05  # deviations within which the search has left most of the box behind
WIDEST = 0.5  # that the least deviation may be

# Shrinking its population
CLOSING = 0.3  # the share of `usual_generations` that the end of the budget must still afford
# A basin is smooth if the spread has fallen by this power of the scale, while that fell by this
# factor from at most this size.
SMOOTH_POWER, SMOOTH_FACTOR, SMOOTH_SCALE = 1.8, 30, 0.01

# Restarting
NARROWEST = 1e-4  # a stall below this deviation is not for want of detail
ZOOM = 5  # the factor between the steps of two attempts
FIRST_SHARE = 0.1  # of the budget, within which a first attempt may have more samples
OPEN_SHARE = 0.2  # while the median has this much of its fall ahead, the basin is not yet chosen
MOST_FAILURES = 3  # in a row, before an attempt sets out from a random point


def usual_generations(n: int) -> int:
    """About how long a large population takes to converge in n variables."""
    return 40 + 6 * n


def review_period(n: int, population: int) -> float:
    """In generations."""
    return 2 + 20 * n / population


def patience(n: int, population: int) -> float:
    """The generations without a better median after which an attempt has stalled."""
    return 28 + 70 * n / population
