"""A sample of bounded size, drawn from each partition and merged a few at a time."""

from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.core.arrays import Array, Floats
from swarmkit.kernels import stream
from swarmkit.kernels.sampling import coreset, even_sample
from swarmkit.kernels.seeding import plus_plus
from swarmkit.kernels.table import prepare

_ROWS, _ROWS_PER_CLUSTER, _LEAST_PER_CLUSTER, _NUMBERS = 50_000, 500, 50, 4_000_000
_GUIDE_ROWS_PER_CLUSTER = 40


class Summary(NamedTuple):
    """Rows that stand for the partitions whose numbers and lengths are in `lengths`."""

    rows: Array
    weights: Floats
    keys: Floats  # a random number for each row
    lengths: dict[int, int]


@attrs.frozen
class Sampler:
    """With `k`, a coreset, weighted so that any centres cost on it what they do on all the data.

    Without, a uniform sample, for methods that look at density: the rows with the lowest keys.
    The draws depend on the partitions alone, so that a checkpoint meets the same sample again.
    """

    k: int | None
    partitions: int

    def of_partition(self, number: int, rows: Array, weights: Floats | None) -> Summary:
        rng, size, lengths = np.random.default_rng(number), self._size(rows), {number: len(rows)}
        if weights is not None and not weights.all():
            rows, weights = rows[weights > 0], weights[weights > 0]
        whole = Summary(
            rows,
            np.ones(len(rows)) if weights is None else weights,
            np.empty(0) if self.k else rng.random(len(rows)),
            lengths,
        )
        return self._shrunk(whole, size // min(self.partitions, 4) if self.k else size, rng)

    def merged(self, summaries: list[Summary]) -> Summary:
        lengths = {number: size for each in summaries for number, size in each.lengths.items()}
        *columns, _ = zip(*summaries, strict=True)
        rows, weights, keys = map(np.concatenate, columns)
        rng = np.random.default_rng([min(lengths), len(lengths)])
        return self._shrunk(Summary(rows, weights, keys, lengths), self._size(rows), rng)

    def _size(self, rows: Array) -> int:
        k, affordable = self.k or 1, _NUMBERS // rows.shape[1]
        return max(min(max(_ROWS, _ROWS_PER_CLUSTER * k), affordable), _LEAST_PER_CLUSTER * k)

    def _shrunk(self, summary: Summary, size: int, rng: np.random.Generator) -> Summary:
        rows, weights, keys, lengths = summary
        if len(rows) <= size:
            return summary
        if not self.k:
            chosen = np.sort(keys.argpartition(size)[:size])
            return Summary(rows[chosen], weights[chosen], keys[chosen], lengths)
        draws = stream(int(rng.integers(2**62)))
        some = rows[even_sample(len(rows), weights, _GUIDE_ROWS_PER_CLUSTER * self.k, rng)]
        scaled = prepare(some, None, np.float32)
        guide = some[scaled.order[plus_plus(scaled.table, self.k, draws)[0]]].astype(np.float64)
        chosen, weights = coreset(rows, weights, guide, size, draws, 1)
        return Summary(rows[chosen], weights, keys, lengths)
