"""Compiled parts that plugins share. This module has what every compiled optimizer needs."""

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.jit import compiler, inlined, kernel, leaf
from swarmkit.core.compiled.random import (
    Stream,
    below,
    bits,
    fill_uniform,
    normal,
    other_than,
    stream,
    uniform,
)
from swarmkit.core.threads import spans, spread
