"""Choosing a few points that stand for a large front. All objectives are minimised.

Kernels take points as the columns of a matrix, scaled so that the front lies between 0 and 1.
"""

import math

import moocore
import numpy as np

from swarmkit.core._numba.jit import inlined, kernel, leaf
from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.fronts.rays import by_rays

REFERENCE = 1.1  # the customary reference point of the hypervolume, on that scale
MOST_FOR_HYPERVOLUME = 4  # objectives; beyond, exact contributions cost too much

_LEAST_TRADE_OFF, _CORNER_DISCOUNT = 1e-3, 0.9
_SAMPLE = 256  # points that are enough to tell the extent of a front
_MOST_BOXES = 4096
_INDEX_MASK = 2**24 - 1


def extent(values: Floats) -> tuple[Floats, Floats]:
    """A front's ideal point, and the distance from there to its nadir point, which is never 0.

    The nadir leaves out points that give up a thousand times what they gain (α-dominance; Ikeda,
    Kita and Kobayashi 2001), since one such outlier would shrink the rest of the front to a dot.
    Among many objectives hardly any point is dominated even so. There it is the worst of the
    corners, which are each best in all objectives but one, and at least a high quantile.
    """
    columns = np.ascontiguousarray(values.T)
    best, worst = values[columns.argmin(axis=1)], values[columns.argmax(axis=1)]
    ideal, whole = best.diagonal(), worst.diagonal() - best.diagonal()
    ranges = np.where(whole > 0, whole, 1.0)
    sample = np.concatenate((best, worst, values[:: 1 + len(values) // _SAMPLE])) - ideal
    if len(ideal) > MOST_FOR_HYPERVOLUME:
        scaled = (values - ideal) / ranges
        corners = (scaled.sum(axis=1, keepdims=True) - _CORNER_DISCOUNT * scaled).argmin(axis=0)
        high = np.sort(sample, axis=0)[-1 - len(sample) // (3 * len(ideal))]
        reach = np.maximum(values[corners].max(axis=0) - ideal, high)
        return ideal, np.where(reach > 1e-6 * ranges, reach, ranges)
    for _ in range(2):
        scaled = sample / ranges
        scaled += _LEAST_TRADE_OFF * scaled.sum(axis=1, keepdims=True)
        reach = sample[moocore.is_nondominated(scaled)].max(axis=0)
        ranges = np.where(reach > 0, reach, ranges)
    return ideal, ranges


def scaled_columns(values: Floats) -> Floats:
    """A front's points as the kernels take them."""
    ideal, ranges = extent(values)
    return (np.ascontiguousarray(values.T) - ideal[:, np.newaxis]) / ranges[:, np.newaxis]


def thin(values: Floats, count: int) -> Integers:
    """The places of at most `count` well-spread points of a front, with the best in each objective.

    They are chosen for their hypervolume, which is estimated where there are many objectives.
    """
    if len(values) <= count:
        return np.arange(len(values))
    points = scaled_columns(values)
    extremes = np.unique(points.argmin(axis=1))[:count]
    if len(points) <= MOST_FOR_HYPERVOLUME:
        return _by_hypervolume(points, extremes, count)
    return farthest_first(points, by_rays(REFERENCE - points, extremes, count), count)


def thin_by_igd(values: Floats, count: int) -> Integers:
    """Like `thin`, and quicker: each next point is the one that those before it cover worst.

    The distance is that of IGD+, which counts only the objectives in which a point is better.
    """
    if len(values) <= count or not count:
        return np.arange(min(len(values), count))
    points = np.ascontiguousarray(values.T)
    points = points - points.min(axis=1, keepdims=True)
    points /= np.maximum(points.max(axis=1, keepdims=True), 1e-300)
    return farthest_first(points, np.unique(points.argmin(axis=1))[:count], count)


@inlined
def _greatest(scores: Floats) -> int:
    """`argmax` to eight digits. Positive floats order as integers, whose maximum vectorises."""
    words, best = scores.view(np.int64), -(2**63)
    for place in range(len(words)):
        best = max(best, (words[place] & ~_INDEX_MASK) | place)
    return best & _INDEX_MASK


@kernel
def farthest_first(points: Floats, first: Integers, count: int) -> Integers:
    """The places of `count` columns, from `first` on, each farthest from those before by IGD+."""
    chosen, total = np.empty(count, np.int64), points.shape[1]
    nearest, distances = np.full(total, math.inf), np.zeros(total)
    for turn in range(count):
        pick = chosen[turn] = first[turn] if turn < len(first) else _greatest(nearest)
        for objective in range(len(points)):
            row, own = points[objective], points[objective, pick]
            for point in range(total):
                gap = max(own - row[point], 0.0)
                distances[point] += gap * gap
        for point in range(total):
            nearest[point], distances[point] = min(nearest[point], distances[point]), 0.0
        nearest[pick] = -1.0
    return chosen


@kernel
def _by_hypervolume(points: Floats, first: Integers, count: int) -> Integers:
    """Greedy subset selection, then each point in turn is swapped for the one that adds most."""
    chosen, gains = np.empty(count, np.int64), np.ones(points.shape[1])
    boxes = empty_boxes(len(points))
    for objective in range(len(points)):
        for point in range(len(gains)):
            gains[point] *= max(REFERENCE - points[objective, point], 0.0)
    for turn in range(2 * count - len(first)):
        place, others, used = turn, chosen[:turn], 0
        if turn >= count:
            place, others = len(first) + turn - count, chosen
            gains[chosen[place]], used = 0.0, _exclusive_boxes(points, chosen[place], others, boxes)
            _add_overlaps(points, boxes[:used], 1.0, gains)
        pick = first[turn] if turn < len(first) else _greatest(gains)
        if turn < count or pick != chosen[place]:
            chosen[place] = pick
            used = _exclusive_boxes(points, pick, others, boxes)
        _add_overlaps(points, boxes[:used], -1.0, gains)
        gains[pick] = -math.inf
    return chosen


@kernel
def empty_boxes(objectives: int) -> Floats:
    """Scratch space: for each of many boxes, its lower and its upper corner."""
    return np.empty((_MOST_BOXES, 2, objectives))


@leaf
def _exclusive_boxes(points: Floats, point: int, others: Integers, boxes: Floats) -> int:
    """Cut what a point dominates and no other does into disjoint boxes, and count them."""
    objectives, used, corner = len(points), 1, boxes[-1, 1]
    for j in range(objectives):
        boxes[0, 0, j], corner[j] = points[j, point], REFERENCE
    for other in others:  # one that is worse in a single objective only shortens the box
        worse = axis = 0
        for j in range(objectives):
            is_worse = points[j, other] > points[j, point]
            worse, axis = worse + is_worse, axis + is_worse * j
        if worse == 1:
            corner[axis] = min(corner[axis], points[axis, other])
    for j in range(objectives):
        boxes[0, 1, j] = corner[j]
        if corner[j] <= boxes[0, 0, j]:
            return 0
    for other in others:
        reaches = other != point
        for j in range(objectives):
            reaches &= points[j, other] < corner[j]
        if reaches:
            used = _subtract(points, other, boxes, used)
    return used


@inlined
def _subtract(points: Floats, point: int, boxes: Floats, used: int) -> int:
    """Replace each box that a point reaches into by the pieces that it does not dominate."""
    objectives = len(points)
    for box in range(used - 1, -1, -1):
        reaches = used + objectives < len(boxes)
        for j in range(objectives):
            reaches &= points[j, point] < boxes[box, 1, j]
        if reaches:
            for j in range(objectives):
                if points[j, point] > boxes[box, 0, j]:
                    _copy_box(boxes, box, used)
                    boxes[used, 1, j] = boxes[box, 0, j] = points[j, point]
                    used += 1
            used -= 1
            _copy_box(boxes, used, box)
    return used


@inlined
def _copy_box(boxes: Floats, source: int, target: int) -> None:
    for j in range(boxes.shape[2]):
        boxes[target, 0, j], boxes[target, 1, j] = boxes[source, 0, j], boxes[source, 1, j]


@leaf
def contribution(points: Floats, point: int, others: Integers, boxes: Floats) -> float:
    """The hypervolume that a point adds to the others. `boxes` is from `empty_boxes`."""
    total = 0.0
    for box in range(_exclusive_boxes(points, point, others, boxes)):
        volume = 1.0
        for j in range(len(points)):
            volume *= boxes[box, 1, j] - boxes[box, 0, j]
        total += volume
    return total


@kernel
def _add_overlaps(points: Floats, boxes: Floats, sign: float, gains: Floats) -> None:
    """Add to each point's gain, or take from it, the volume that it dominates in these boxes."""
    near = _reaching(points, boxes)
    own, volumes, totals = _gather(points, near), np.empty(len(near)), np.zeros(len(near))
    for box in range(len(boxes)):
        volumes[:] = sign
        for j in range(len(points)):
            row, lower, upper = own[j], boxes[box, 0, j], boxes[box, 1, j]
            for place in range(len(near)):
                volumes[place] *= max(upper - max(lower, row[place]), 0.0)
        for place in range(len(near)):
            totals[place] += volumes[place]
    for place in range(len(near)):
        gains[near[place]] += totals[place]


@kernel
def _reaching(points: Floats, boxes: Floats) -> Integers:
    """The few points that reach into the bounding box of these boxes."""
    total = points.shape[1]
    flags, places, count = np.zeros(total // 8 * 8 + 8, np.uint8), np.empty(total + 8, np.int64), 0
    flags[:total] = 1
    for j in range(len(points)):
        row, corner = points[j], -math.inf
        for box in range(len(boxes)):
            corner = max(corner, boxes[box, 1, j])
        for point in range(total):
            flags[point] &= row[point] < corner
    for word, eight_flags in enumerate(flags.view(np.int64)):
        if eight_flags:
            for point in range(8 * word, 8 * word + 8):
                places[count] = point
                count += int(flags[point] != 0)
    return places[:count]


@kernel
def _gather(points: Floats, places: Integers) -> Floats:
    gathered = np.empty((len(points), len(places)))
    for j in range(len(points)):
        for place in range(len(places)):
            gathered[j, place] = points[j, places[place]]
    return gathered
