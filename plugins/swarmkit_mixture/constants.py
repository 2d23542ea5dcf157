"""The fitted constants of `mixture`.

They are one setting for all data, chosen for the mean adjusted Rand index on the tables of
`benchmarks/tables.py`, on other public tables, and on the generators of `benchmarks/drawn.py`.
Run `benchmarks.tables` and `benchmarks.unknown_k` after changing one.
"""

# Real groups are never quite Gaussian, so n rows count as n·α/(n + α) when k is chosen: the
# coarsened posterior of Miller and Dunson (2019).
COARSENING = 300.0
LEVEL_PENALTY = 1.7  # in log-likelihood, for each level's probability; AIC has 1

# A mixture's gain over one component counts in full up to the first overlap (see `overlap.py`),
# and not at all from the second. From VALLEY on, it is said to cut through dense regions.
DISCOUNTED_OVERLAPS = (0.38, 0.85)
VALLEY = 0.48

# Priors, in rows
PRIOR_ROWS = 400  # the most that the data counts as against them, when k is chosen
LEVEL_PRIOR = 0.2  # added to the count of each level
POOLED_PRIOR = 1.0  # times (features + 2): shrinks a component's covariance to the pooled one

# A column x becomes asinh((x − centre)/width) if that makes it more nearly Gaussian by so many nats
# a row. The centres are quantiles, and the widths are in standard deviations.
LEAST_TRANSFORM_GAIN = 0.06
TRANSFORM_CENTERS, TRANSFORM_WIDTHS = (0.0, 0.5, 1.0), (0.25, 0.5, 1.0, 2.0)
MOST_DEVIATION = 3.0  # in median absolute deviations; a Gaussian has 1.48

# The search
SAMPLE_ROWS = (300, 1_000, 3_000)  # the least, the usual, and the most worth having
ROWS_PER_COMPONENT = (30, 150)  # the least, and the most worth having
WIDE_FEATURES = 300  # with more, the sample has fewer rows in proportion
STARTS, SWAPS, SPLITS = 8, 6, 4  # candidates that are fitted side by side
COMPONENTS_PER_ROUND, MOST_FAILED_ROUNDS = 5, 5  # a round of swaps may fail for each so many
PATIENCE = 3  # larger values of k that are tried beyond the best
CLOSE_BIC = 40.0  # a form that trails the best by more gets only one
LOOK_AHEAD = 10  # steps at its last gain, within which a form must be able to win
MOST_COMPONENTS = 40  # without k

# Beyond so many features, a step that takes their number squared or cubed is left out.
MOST_FULL_FEATURES, MOST_SHARED_FEATURES = 40, 200
