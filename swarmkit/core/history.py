"""The improvements of a run."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

from swarmkit.core.arrays import Floats, Integers

LOG_COLUMNS = 4  # of the raw log that a history is made from: evaluations, clock, value, violation


class Improvement(NamedTuple):
    evaluations: int
    seconds: float
    value: float


@attrs.frozen(eq=False, repr=False)
class History(Sequence[Improvement]):
    """One entry per improvement by Deb's rules. The fields hold the same as columns.

    With several objectives, `values` is the hypervolume, at growing intervals.
    `sources` names the optimizer, or the part of a hybrid, that made each gain.
    """

    evaluations: Integers
    seconds: Floats
    values: Floats
    violations: Floats
    sources: list[str]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return History(*(column[at] for column in attrs.astuple(self, recurse=False)))
        return Improvement(
            int(self.evaluations[at]), float(self.seconds[at]), float(self.values[at])
        )

    def __repr__(self) -> str:
        return f"<History of {len(self)} improvements>"
