"""Powers of whole vectors. LLVM's own `pow` goes lane by lane, and is many times slower."""

import math

import numpy as np

from swarmkit.kernels import inlined
from swarmkit.kernels.vectors.simd import (
    Vector,
    broadcast,
    cast,
    fma,
    maximum,
    minimum,
    reinterpret,
    select,
)

_OCTAVE, _BIAS = 2**52, 1023  # a float64's bits rise by an octave as it doubles
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROUNDER = 1.5 * 2**52  # adding this and taking it away leaves a whole number

# Taylor's series, highest term first, of log2((1 + s) / (1 − s)) / s in s², and of 2^f in f.
_LOG_TERMS = tuple(2 / math.log(2) / n for n in range(21, 0, -2))
_EXP_TERMS = tuple(math.log(2) ** n / math.factorial(n) for n in range(13, -1, -1))


@inlined
def power(base: Vector, exponent: float) -> Vector:
    """`base ** exponent` to some 13 digits, for a base of 0 or more and an exponent above 0."""
    ordinary = cast(_exp2(exponent * _log2(cast(base, np.float64))), base)
    return select((base > 0) & (base < math.inf), ordinary, base)


@inlined
def _log2(x: Vector) -> Vector:
    tiny = x < 1e-300  # perhaps subnormal
    bits = reinterpret(select(tiny, x * 2.0**64, x), np.int64)
    octaves = (bits - _ROOT_HALF) & -_OCTAVE
    near_one = reinterpret(bits - octaves, np.float64)
    s = (near_one - 1) / (near_one + 1)
    whole = cast(octaves, x) * (1 / _OCTAVE)
    return fma(s, _polynomial(s * s, _LOG_TERMS), select(tiny, whole - 64, whole))


@inlined
def _exp2(y: Vector) -> Vector:
    y = minimum(maximum(y, -2_000), 2_000)
    half = (y * 0.5 + _ROUNDER) - _ROUNDER  # in two factors, each within float64's range
    rest = (y - half + _ROUNDER) - _ROUNDER
    return _polynomial(y - (half + rest), _EXP_TERMS) * _two_to(half) * _two_to(rest)


@inlined
def _two_to(whole: Vector) -> Vector:
    return reinterpret((cast(whole, np.int64) + _BIAS) * _OCTAVE, np.float64)


@inlined
def _polynomial(x: Vector, terms: tuple[float, ...]) -> Vector:
    value = broadcast(0, x)
    for term in terms:
        value = fma(value, x, term)
    return value
