"""The fitted constants. None of them affects whether a result is feasible, or its value.

Each was chosen for the least value in a given time on the cases of
`benchmarks/constrained_clustering.py`.
"""

# A descent
GAIN_AHEAD = 24  # it ends unless this many times its last gain would make it the best
EXACT_ROWS, SETTLED_GAIN = 5_000, 1e-6  # on more rows, it also ends on a relative gain below this
PARTNER_SEARCHES = 64  # in one cluster, so that many equal rows do not make a sweep O(n²)

# The search
LEAST_PROGRESS = 1e-5  # a smaller relative gain does not renew its patience
REDISCOVERY = 6  # finding the best again counts as this many descents in vain
JITTER = 0.01  # a moved centre goes this fraction of the way from its row to a random one

# The flow
SAMPLE_STRIDE, SAMPLE_ROWS = 6, 32  # a sample gives rough duals if it has this many to a cluster
MISPLACED = 16  # and pays where more than one row in this many must move

# Repairing links: the penalty grows from round to round, so that the cheapest repairs come first
REPAIR_ROUNDS, FIRST_PENALTY, PENALTY_GROWTH, LAST_PENALTY = 600, 0.002, 1.2, 1e9

# Capacities: the relaxation
FEW_PIECES, MOST_PIECES_EACH = 4_000, 6  # a unit is cut into several pieces, while they are few
REWEIGHTINGS, CROWDING = 3, 1.5  # a start weighs rows by this power of their cluster's overload
PACKING_PATIENCE, SETTLED_PACKING_GAIN = 40, 1e-4  # descents in vain for each cluster

# Capacities: annealing, in units of the mean of the smallest gaps
BORDER_UNITS, WIDEST_BORDER, TYPICAL_GAPS = 48, 3_000, 4  # for each cluster
SWEEPS, MOST_SWEEPS, TEMPERATURE = 60, 600, 0.5  # the most are made if nothing feasible is met
PARTNERS, ANYWHERE = 4, 0.05  # units tried in return; moves to any cluster at all
LEAST_OVERLOAD = 0.1  # of a mean unit, added to any overload
PENALTY_RISE, PENALTY_FALL, PENALTY_CLIMB = 1.3, 0.9, 10.0  # the last is of their least, in all


def patience(k: int, linked: bool) -> float:
    """Descents in vain that end a search with no limit."""
    return (160 if linked else 40) + k


def most_passes(rows: int, features: int, k: int) -> float:
    """The passes of such a search. Descents are short with many features, or small clusters."""
    affordable = 2e10 / (rows * k * (features + 30))
    return max(min(affordable, 50_000 / max(features + 25, 50), 100 + 30 * rows / k), 200)


def most_slow_passes(rows: int, k: int) -> float:
    """Likewise under a capacity or a metric, where a pass takes far longer."""
    return max(min(2e8 / (rows * (k + 200)), 3_000), 20)
