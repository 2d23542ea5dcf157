"""Compiled parts that plugins share. This module has what every compiled optimizer needs."""

from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.evaluator import (
    apply_move,
    charge,
    evaluate,
    evaluate_batch,
    forget_moves,
    going,
    has_moves,
    price_move,
    progress,
    remaining,
    report,
)
from swarmkit.core.compiled.interpreter import perf_counter
from swarmkit.core.compiled.jit import compiler, inlined, kernel, leaf
from swarmkit.core.compiled.ordering import better, sort_key
from swarmkit.core.compiled.pointers import layout, unpack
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
from swarmkit.core.compiled.registers import Evaluator
from swarmkit.core.threads import spans, spread

__all__ = [
    "Array", "Evaluator", "Floats", "Integers", "Stream", "apply_move", "below", "better", "bits",
    "charge", "compiler", "evaluate", "evaluate_batch", "fill_uniform", "forget_moves", "going",
    "has_moves", "inlined", "kernel", "layout", "leaf", "normal", "other_than", "perf_counter",
    "price_move", "progress", "remaining", "report", "sort_key", "spans", "spread", "stream",
    "uniform", "unpack",
]  # fmt: skip
