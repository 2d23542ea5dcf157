"""The exact assignment of rows to clusters whose sizes are bounded.

It is a minimum-cost flow, solved by successive shortest paths on a graph of only k + 1 nodes. Each
cluster has a dual variable, and each row sits where its cost plus the dual is least. An arc from
cluster a to b stands for the row of a that loses least by going to b. Arcs to and from the last
node, the slack node, move a cluster's quota between its bounds. Starting from the duals of similar
centres, few rows have to move.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import (
    LANES,
    broadcast,
    lane_numbers,
    least,
    load,
    lowest_bit,
    mask_bits,
    minimum,
    select,
    store,
)
from swarmkit_constrained import tuning


class Network(NamedTuple):
    """Scratch space. A cluster keeps its rows on a chain of pages, each with its least gaps."""

    page_bits: int  # a page has 2 ** this places
    rows: Array  # [place]: a row, or for an empty place −2 − the cluster's next empty place
    page_gaps: Floats  # [page][b]: the least rise in cost of a row there that goes to b
    earlier: Integers  # [page]: the next on the chain, or −1
    pages: Integers  # [0]: how many are in use
    newest: Integers  # [cluster]: its first page, or −1
    vacancy: Integers  # [cluster]: an empty place, or −1
    gaps: Floats  # [a][b]: the least over a's pages
    quotas: Integers
    surplus: Integers  # [node]: rows beyond its quota; for the slack node, quotas beyond the rows
    duals: Floats  # [node]; infinite in the spare lanes
    tentative: Floats  # [node]: distances in the search for a path
    settled: Floats  # likewise; infinite until the node is reached
    parents: Integers

    @classmethod
    def of(cls, count: int, k: int) -> "Network":
        bits = max((count // k).bit_length() // 2, 2)  # about as many pages as rows on each
        pages, width = (2 * count >> bits) + 3 * k, block_count(k + 1) * LANES
        return cls(
            page_bits=bits,
            rows=np.empty(pages << bits, np.int32),
            page_gaps=np.empty((pages, width)),
            earlier=np.empty(pages, np.int64),
            pages=np.empty(1, np.int64),
            newest=np.empty(k, np.int64),
            vacancy=np.empty(k, np.int64),
            gaps=np.empty((k, width)),
            quotas=np.empty(k, np.int64),
            surplus=np.empty(k + 1, np.int64),
            duals=np.full(width, np.inf),
            tentative=np.empty(width),
            settled=np.empty(width),
            parents=np.empty(width, np.int64),
        )


def cost_matrix(count: int, k: int) -> Floats:
    """Zeros, with room after the last row to load whole vectors."""
    return np.zeros(count * k + LANES)[: count * k].reshape(count, k)


def assign(net: Network, costs: Floats, bounds: Integers, labels: Array, duals: Floats) -> None:
    """Write the cheapest labels whose sizes lie within `bounds[0]` and `bounds[1]`.

    `duals` are a guess, and are replaced by the optimal ones. A tie keeps a row's present label.
    """
    (count, k), sampled = costs.shape, len(costs) // tuning.SAMPLE_STRIDE
    most_paths = count // tuning.MISPLACED if sampled >= tuning.SAMPLE_ROWS * k else 2**62
    if not _balance(net, costs, bounds, labels, duals, most_paths):
        sample, shares = cost_matrix(sampled, k), bounds * sampled
        sample[:] = costs[: sampled * tuning.SAMPLE_STRIDE : tuning.SAMPLE_STRIDE]
        scaled = np.array([shares[0] // count, -(-shares[1] // count)])
        assign(net, sample, scaled, np.zeros(sampled, np.int32), duals)
        _balance(net, costs, bounds, labels, duals, 2**62)


@leaf
def _balance(
    net: Network, costs: Floats, bounds: Integers, labels: Array, duals: Floats, most_paths: int
) -> bool:
    """Send rows along shortest paths. False, at once, if that takes over `most_paths` paths."""
    k, node = len(duals), -1
    while node <= k:
        if node < 0 or net.pages[0] + k > len(net.earlier):
            if _place_rows(net, costs, bounds, labels, duals) > most_paths:
                return False
            node = 0
        elif net.surplus[node] > 0:
            _send(net, costs, labels, node, _nearest_shortage(net, bounds, node))
            _export_duals(net, bounds, duals)
        else:
            node += 1
    return True


@inlined
def _export_duals(net: Network, bounds: Integers, duals: Floats) -> None:
    """Complementary slackness, despite rounding: a dual is 0 unless its bound is reached."""
    for cluster in range(len(duals)):
        dual, quota = net.duals[cluster] - net.duals[len(duals)], net.quotas[cluster]
        dual = dual if quota == bounds[1, cluster] else min(dual, 0.0)
        duals[cluster] = dual if quota == bounds[0, cluster] else max(dual, 0.0)


@leaf
def _place_rows(net: Network, costs: Floats, bounds: Integers, labels: Array, duals: Floats) -> int:
    """Put each row where it is cheapest at these duals. Returns the total surplus."""
    k, net.pages[0] = len(duals), 0
    for cluster in range(k):
        net.newest[cluster] = net.vacancy[cluster] = -1
        net.duals[cluster], net.surplus[cluster] = duals[cluster], 0
    net.duals[k], net.surplus[k] = 0.0, -len(costs)
    for row in range(len(costs)):
        labels[row] = _cheapest(net, costs, row, labels[row])
        _insert(net, costs, row, labels[row])
        net.surplus[labels[row]] += 1
    misplaced = 0
    for cluster in range(k):
        _gather_gaps(net, cluster)
        lowest = bounds[1 if duals[cluster] > 0 else 0, cluster]
        highest = bounds[0 if duals[cluster] < 0 else 1, cluster]
        net.quotas[cluster] = min(max(net.surplus[cluster], lowest), highest)
        net.surplus[cluster] -= net.quotas[cluster]
        net.surplus[k] += net.quotas[cluster]
        misplaced += max(net.surplus[cluster], 0)
    return misplaced + max(net.surplus[k], 0)


@inlined
def _cheapest(net: Network, costs: Floats, row: int, label: int) -> int:
    k, best = costs.shape[1], costs[row, label] + net.duals[label]
    for at in range(0, k, LANES):
        reduced = load(costs, (row, at)) + load(net.duals, at)
        cheaper = (reduced < best) & (lane_numbers() < k - at)
        if mask_bits(cheaper):
            best = least(select(cheaper, reduced, math.inf))
            label = at + lowest_bit(mask_bits(cheaper & (reduced == best)))
    return label


@inlined
def _insert(net: Network, costs: Floats, row: int, cluster: int) -> None:
    if net.vacancy[cluster] < 0:
        _add_page(net, cluster)
    place = net.vacancy[cluster]
    net.vacancy[cluster], net.rows[place] = -2 - net.rows[place], row
    _note_gaps(net, costs, row, cluster, place >> net.page_bits)


@inlined
def _note_gaps(net: Network, costs: Floats, row: int, cluster: int, page: int) -> None:
    for at in range(0, costs.shape[1], LANES):
        gaps = load(costs, (row, at)) - costs[row, cluster]
        store(net.page_gaps, (page, at), minimum(gaps, load(net.page_gaps, (page, at))))


@inlined
def _clear_gaps(gaps: Floats, index: int) -> None:
    for at in range(0, gaps.shape[1], LANES):
        store(gaps, (index, at), broadcast(math.inf, gaps))


@inlined
def _add_page(net: Network, cluster: int) -> None:
    page = net.pages[0]
    net.pages[0] += 1
    net.earlier[page], net.newest[cluster] = net.newest[cluster], page
    _clear_gaps(net.page_gaps, page)
    for place in range(page << net.page_bits, (page + 1) << net.page_bits):
        net.rows[place], net.vacancy[cluster] = -2 - net.vacancy[cluster], place


@inlined
def _gather_gaps(net: Network, cluster: int) -> None:
    for at in range(0, net.gaps.shape[1], LANES):
        gaps, page = broadcast(math.inf, net.gaps), net.newest[cluster]
        while page >= 0:
            gaps, page = minimum(load(net.page_gaps, (page, at)), gaps), net.earlier[page]
        store(net.gaps, (cluster, at), gaps)


@inlined
def _take_for(net: Network, costs: Floats, source: int, target: int) -> int:
    """Take out of `source` the row that its arc to `target` stands for."""
    gap, page, taken = net.gaps[source, target], net.newest[source], -1
    while net.page_gaps[page, target] != gap:
        page = net.earlier[page]
    _clear_gaps(net.page_gaps, page)
    for place in range(page << net.page_bits, (page + 1) << net.page_bits):
        row = net.rows[place]
        if row >= 0 and taken < 0 and costs[row, target] - costs[row, source] == gap:
            taken, net.rows[place], net.vacancy[source] = row, -2 - net.vacancy[source], place
        elif row >= 0:
            _note_gaps(net, costs, row, source, page)
    _gather_gaps(net, source)
    return taken


@leaf
def _send(net: Network, costs: Floats, labels: Array, start: int, end: int) -> None:
    """Pass one row along the path, last arc first."""
    slack, target = len(net.quotas), end
    net.surplus[start] -= 1
    net.surplus[end] += 1
    while target != start:
        source = net.parents[target]
        if target == slack:
            net.quotas[source] += 1
        elif source == slack:
            net.quotas[target] -= 1
        else:
            row = _take_for(net, costs, source, target)
            labels[row] = target
            _insert(net, costs, row, target)
            for at in range(0, slack, LANES):
                gaps = load(costs, (row, at)) - costs[row, target]
                store(net.gaps, (target, at), minimum(gaps, load(net.gaps, (target, at))))
        target = source


@leaf
def _nearest_shortage(net: Network, bounds: Integers, start: int) -> int:
    """Dijkstra's search. Nearer nodes' duals then rise, to make the path's reduced cost 0."""
    for at in range(0, len(net.duals), LANES):
        store(net.tentative, at, broadcast(math.inf, net.duals))
        store(net.settled, at, broadcast(math.inf, net.duals))
    node, distance = start, 0.0
    while net.surplus[node] >= 0:
        net.settled[node], net.tentative[node] = distance, math.inf
        _relax(net, bounds, node, distance - net.duals[node])
        node, distance = _least(net.tentative)
    for at in range(0, len(net.duals), LANES):
        rise = distance - minimum(load(net.settled, at), distance)
        store(net.duals, at, load(net.duals, at) + rise)
    return node


@inlined
def _least(values: Floats) -> tuple[int, float]:
    lows = load(values, 0)
    for at in range(LANES, len(values), LANES):
        lows = minimum(load(values, at), lows)
    lowest, at = least(lows), 0
    while not mask_bits(load(values, at) == lowest):
        at += LANES
    return at + lowest_bit(mask_bits(load(values, at) == lowest)), lowest


@inlined
def _relax(net: Network, bounds: Integers, node: int, base: float) -> None:
    slack = len(net.quotas)
    if node == slack:
        for cluster in range(slack):
            if net.quotas[cluster] > bounds[0, cluster]:
                _shorten(net, cluster, base + net.duals[cluster], slack)
        return
    for at in range(0, slack, LANES):
        length = load(net.gaps, (node, at)) + load(net.duals, at) + base
        known = load(net.tentative, at)
        gains = (
            (length < known) & (load(net.settled, at) == math.inf) & (lane_numbers() < slack - at)
        )
        store(net.tentative, at, select(gains, length, known))
        store(net.parents, at, select(gains, node, load(net.parents, at)))
    if net.quotas[node] < bounds[1, node]:
        _shorten(net, slack, base + net.duals[slack], node)


@inlined
def _shorten(net: Network, node: int, length: float, parent: int) -> None:
    if length < net.tentative[node] and net.settled[node] == math.inf:
        net.tentative[node], net.parents[node] = length, parent
