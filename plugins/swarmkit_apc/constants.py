"""The fitted constants of `peaks`, and of `apc` where it goes beyond its paper.

They are one setting for all data, chosen for the mean adjusted Rand index on the shapes and UCI
tables of `benchmarks/unknown_k.py`, their subsamples, and the generators of `benchmarks/drawn.py`
(which include single blobs and noise). That benchmark also scores draws from an unused seed, so
run it after changing one. Evidence is in standard errors.
"""

# The default δ of `apc`, as a share of the distance within which a typical row has √n others.
DELTA_SHARE = 0.3
LEAST_APC_CLUSTER = 10
APC_SELECTION_PENALTY = 1.0  # the ants' groups already end at chance valleys

# The sample of `peaks` has so many values, within these numbers of rows.
SAMPLE_VALUES, SAMPLE_ROWS = 60_000, (8_000, 20_000)

# Density (peaks/density.py)
SCALES = (4, 8, 16, 32, 64)  # numbers of neighbours; the last only up to LOW_DIMENSION features
LOW_DIMENSION = 4
MOST_FEATURES = 64  # wider rows are reduced to this many principal components
MOST_INVERSE_DIMENSION = 1.5  # a larger estimate means that the neighbours span a gap
LEAST_INVERSE_DIMENSION = 0.08
OUTLIER_DEPTH = 3.0  # an outlier's neighbours are e³ times as far as is usual in its cluster
SPIKE_RATIO, SPIKE_SHARE = 30, 0.005  # of its neighbours' weight, and of all weight
SPIKES_TOTAL = 0.6  # the share of all weight without which they are only duplicated records
LEAST_BALANCED, BALANCING_STEPS = 1_000, 3  # points, and steps of `density.balanced`
RANDOM_ROUGHNESS = 0.41  # a little below what `_regularity` measures on independent draws
LINE_RADIUS_RATIO, LINE_VARIANCE_SHARE = 1.75, 0.98

# Basins and the evidence for a dip between two of them (peaks/basins.py, peaks/merging.py)
STEP_CHOICES, LINKED_NEIGHBORS = 5, 16
SCORE_PER_LENGTH, SCORE_PER_NECK = 1.2, 0.8
PRIOR_PER_SIZE, PRIOR_PER_CONTRAST, PRIOR_PER_LENGTH, PRIOR_PER_LINK = 0.5, 2.0, 2.0, 0.19
MOST_CONTRAST = 0.5  # the tail of any cluster has more
TAIL_CONTRAST, PRIOR_IN_TAIL = 1.5, 4.0  # the penalty starts there, and is full at 1 more

# The threshold on that evidence (peaks/splitting.py)
THRESHOLD_RANGE = (0.0, 5.0)  # a dip below the range is chance, and one above it is real
THRESHOLD_RISE_ON_A_LINE = 3.5  # in one dimension every border is a narrow neck
THRESHOLD_FALL = 6.0  # if every dip looks real
GAP_BEYOND_RANGE = 0.7  # the weight, on a log scale, of a gap's part above the range
SPARE_SPLITS = 8
VALLEY_PREFERENCE = 1.0  # by which an insignificant valley may trail a dip and still come first
FAINTEST_DIP = -1.0  # fainter ones come after the spare splits

# The valley test (shared/valleys.py). Places are on a line with the two means at 0 and 1.
WINDOW_RADII, WINDOW_PLACES = (0.12, 0.18, 0.25), (0.3, 0.4, 0.5, 0.6, 0.7)
CRITICAL_Z, Z_PER_GROUPS, Z_PER_AXES, Z_FOR_FEW_VALUES = 2.3, 0.5, 0.6, 150
MOST_AXES, POINTS_PER_AXIS = 12, 20
LEAST_SIDE = 5
DISCRIMINANT_SHRINKAGE = 0.15

# Splits between k-means cells (peaks/cells.py)
MOST_CELLS, POINTS_PER_CELL = 4, 20
LEAST_DECAY, USUAL_DECAY, Z_PER_DECAY = 0.6, 0.82, 4.0  # see `density.radial_decay`
LEAST_EVIDENCE_OF_MANY_CELLS = -0.7  # a weaker valley among three or four says less than halves
EVIDENCE_OF_HALVES = -3.0
# The share of the expected density that a valley must fall below, as [over 3 axes][over 2 cells].
# Even the cells of a uniform box have shallow valleys, above all where three meet.
VALLEY_DEPTHS = (1.0, 0.95), (0.95, 0.8)

# Boundaries (peaks/boundaries.py)
EM_STEPS, DEGREES_OF_FREEDOM = 6, 8
SHRINKAGE_FACTOR = 3  # times that of OAS, since the same points also chose the cluster
CROSSING_NEIGHBORS, MOST_CROSSING_GROWTH, LEAST_KEPT_SHARE = 8, 1.7, 0.6
