"""The operators of `Subsets`. They lie apart, so that importing the plugin loads no Numba."""

from swarmkit.kernels import Floats, Move, Stream, below, change, leaf


@leaf
def exchange(context: int, rng: Stream, x: Floats, move: Move) -> None:
    """The item `move.at` changes places with a random one on the other side."""
    other = below(rng, len(x))
    while x[other] == x[move.at]:
        other = below(rng, len(x))
    change(move, move.at, x[other])
    change(move, other, x[move.at])


@leaf
def redeal(context: int, rng: Stream, a: Floats, b: Floats) -> None:
    """Both children keep the items that the parents share, and split the others at random."""
    disputed = 0
    for item in range(len(a)):
        disputed += a[item] != b[item]
    for_a = disputed // 2
    for item in range(len(a)):
        if a[item] != b[item]:
            to_a = below(rng, disputed) < for_a
            a[item], b[item] = to_a, not to_a
            disputed, for_a = disputed - 1, for_a - to_a
