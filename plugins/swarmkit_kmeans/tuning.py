"""The fitted constants. None of them affects whether a result is valid.

Each was chosen for the least SSE in a given time: those of the swap search on the data sets of
`benchmarks/lowest_sse.py` and `large_clustering.py`, those of breathing on the token tables of
`benchmarks/embeddings.py`. A "share" is the value divided by k, that of an average cluster.
"""

# Swaps
TEMPERATURES = 0.02, 0.06  # the mean rise, in shares, that a swap may bring; in alternate rounds
INSET = 0.7  # a new centre starts up to this fraction of the way from a row to the row's centre
GREEDY_FLOOR, GREEDY_RISE, GREEDY_DECAY = 0.05, 0.3, 0.9  # of the chance that a swap is greedy
GREEDY_GAIN = 0.03  # in shares: a greedy swap that gains this much makes the next more likely
CUT_SWAP = 3  # this swap since the last progress cuts a cluster across one feature

# The descent after a swap
SETTLED_GAIN = 1e-3  # in shares: a sweep that gains less is the last
GAIN_AHEAD = 4  # a descent is abandoned unless this many times its last gain would be enough
MINKOWSKI_GAIN_AHEAD = 8
IDLE_TURNOVER = 0.15  # a cluster waits if it has changed less than this fraction of the most
FIRST_RADIUS = 4  # of a block, as a multiple of its rows' greatest squared distance

# When a search stops
BOUNDARY_COST = 1.1  # a row is on a boundary if another cluster costs under this multiple
SEPARATED = 0.01  # clusters are well separated if fewer of the rows than this are on a boundary
FUTILE_RISE, FUTILE_CHANGE = 0.15, 1e-3  # in shares: a swap above or within these is futile
FIRST_REVIEW = 12  # swaps without progress before the boundary rows are first counted
MINKOWSKI_SLOWDOWN = 5  # of a swap under other objectives than SSE
LONGEST_WORK = 2e9
FIRST_STEP, LONGEST_STEP = 3e6, 2e8  # the work between two chances to pause


def swap_patience(k: int, sse: bool) -> float:
    """Swaps without progress that end a search of all the rows."""
    return max((14 + k / 6) * k, min(1.5 * k**3, 300) if sse else 300)


def sample_patience(k: int, first: bool) -> float:
    """The same on a sample, or for a search that follows one."""
    return min(20 + 2 * k, 100 + k // 4) if first else 16 + 3 * k


def group_patience(groups: int) -> float:
    """The same among the means of groups."""
    return 20 + 5 * groups


def futile_patience(k: int) -> float:
    """Futile swaps in a row that end a search of well separated clusters."""
    return 10 + k / 8


def least_progress(k: int, sampled: bool) -> float:
    """The relative gain that counts as progress. Finer gains on a sample only fit its noise."""
    return (0.02 if sampled else 1e-3) / k


def small_data_work(k: int, lloyd_pass: float) -> float:
    """The work that any search may do, however few its rows: up to about 20 ms."""
    return min(1e6 + 4e4 * k * k, 4e6 + 2.5e5 * k + 8 * lloyd_pass, 4e7)


def lloyd_passes(boundary: float, rows_per_cluster: float) -> float:
    """Further work, in passes of Lloyd's method, which makes more where boundaries are crowded."""
    return 0.5 + min(14 * boundary, rows_per_cluster / 150, 3.5)


def pass_tolerance(k: int, features: int) -> float:
    """The relative gain below which passes over all rows end. A costlier pass has to gain more."""
    return 1e-6 * min(max(k * (features + 4) / 1200, 1), 50)


# Summaries of large data
SAMPLE_RATIO = 8  # the first sample has one row in this many, within the next four bounds
FEWEST_ROWS, MOST_ROWS = 512, 16_384
FEWEST_PER_CLUSTER, MOST_PER_CLUSTER = 48, 500
SMALL_VALUES = 2_500_000  # rows · (features + 8) that are searched whole if the ratio is not met
LEVEL_GROWTH = 4  # of the rows and axes, from one summary to the next
NEXT_LEVEL_SECONDS = 8  # what a larger summary needs, as a multiple of setting up the first
MOST_VALUES = 2**24  # in a summary, unless the data has over twice as many
SPARE_AXES, MOST_AXES = 16, 96  # rows are projected on k + SPARE_AXES axes
LEAST_SAVED_FEATURES = 64  # by a projection, which must also halve them
GROUP_GAIN, GROUP_ROWS = 0.03, 4  # a centre of its own saves a group this, in shares and in rows
MOMENTUM_ROWS = 40  # to a cluster; with fewer, momentum raises the SSE

# Breathing
MOST_SWAP_WORK = 1e9  # rows · centres · swap_cost; beyond it, clusters are grown by splits
LLOYD_ROWS = 4  # to a cluster and feature; with fewer, passes over all the rows are Hartigan's
CANDIDATES = 6  # clusters that a row may move to
# The first clusters are grown on a sample: rows for each, the most, and one row in how many.
SEED_ROWS, MOST_SEEDS, SEED_RATIO = 48, 256, 8
GROWTH = 0.6  # the fraction of the clusters that are split at a time
LEAST_SPLIT, LEAST_HURRIED_SPLIT = 0.1, 1e-3  # the gain of a split, over that of a typical one
SPLIT_PASSES = 2
SPLITS_TRIED = 2  # for each that is wanted, where time is short
BREATH = 0.15  # the greatest fraction of the clusters that are split and dissolved in a round
PROMISING = 0.3  # the least ratio of a split's gain to a removal's loss
SETTLED_ROUND = 3e-4  # a round ends with a sweep that gains less than this part of the SSE
SCANNED_CENTERS = 1000  # with more, a round renews the candidates of only some of the rows
# Costs, in distances for each row: reading it, the rest of a round, and all rounds by default.
PASS_DISTANCES, ROUND_DISTANCES, DEFAULT_DISTANCES = 30, 350, 2200
SMALL_PRODUCTS = 5e9  # rows · features · distances that any run may go through
# Checking the data and making the result take as long as passes over the rows and the centres.
RESULT_PASSES, CENTER_PASSES = 3, 30
ROUND_RESULTS = 4  # a round takes this multiple of that, besides its renewal of candidates
LABELLING_SHARE = 0.25  # the most of a time limit that is kept for labelling the rows exactly


def swap_cost(features: int) -> float:
    """The work of swaps for each row and centre. From 8 features on, bounds skip ever fewer."""
    return (features + 4) * min(max(features / 8, 1), 2) ** 2


def far_cost(features: int) -> float:
    """Sweeps skip a row whose best candidate costs over this multiple of its own cluster."""
    return 1 + 12 / features**0.5
