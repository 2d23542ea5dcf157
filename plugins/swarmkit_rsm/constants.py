"""Fitted on BBOB's functions 7 and 15 to 18, instances 1 to 15, in 5 to 30 variables."""

# The width of the design
CONTRAST = 0.68  # the bowl's deviation over the residuals' that the width is steered towards
STEERING = 0.3  # the width changes by this power of the contrast that is wanted over that found
MOST_GROWTH, MOST_SHRINKAGE = 1.035, 0.35  # in one round
WIDEST = 0.25  # the deviation, as a share of the box, beyond which it does not grow
# It narrows, by this factor at least, once the centre's standard error is under this many widths
# times √(variables / samples).
NARROWING, PRECISION = 1.25, 0.3
CLOSING_ROUNDS = 45  # with fewer left, a larger error will do

# Its shape and centre
SHAPE_RATE = 0.42
MOST_STRETCH = 0.7  # the logarithm of an axis's change in one round
LEAST_CONTRAST = 0.9  # a flatter bowl is taken to have this, which keeps Newton's step short
SURPRISE = 4.0  # standard deviations by which a step must be too long for the filter to forget

# Ending an attempt
FLAT, TINY = 1e-12, 1e-14  # a relative spread of values, and a deviation, at which it has converged
HOPELESS = 0.01  # a spread of values below this share of the gap to the run's best
USUAL_ROUNDS = 180  # that the first attempt should afford before it takes more samples
PATIENCE = 50  # rounds without a better median
