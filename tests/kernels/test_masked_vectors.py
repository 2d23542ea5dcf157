import numpy as np
import pytest

from swarmkit.kernels.selection import copy


@pytest.mark.parametrize("size", [1, 7, 31, 32, 33, 64, 70])
def test_a_copy_by_vectors_writes_nothing_past_its_end(size):
    source, room = np.arange(1.0, 101.0), np.full(110, -1.0)
    copy(source[:size], room[3:])
    assert room.tolist() == [-1] * 3 + list(range(1, size + 1)) + [-1] * (107 - size)
