"""Compiled parts that plugins share. This module has what every compiled optimizer needs."""

from swarmkit.core._numba.interpreter import perf_counter
from swarmkit.core._numba.jit import compiler, inlined, kernel, leaf, linked
from swarmkit.core._numba.pointers import layout, unpack
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.compiled.counting import charge, going, progress, remaining, report
from swarmkit.core.compiled.evaluator import evaluate, evaluate_batch, is_compiled
from swarmkit.core.compiled.moves import (
    apply_move,
    change,
    change_all,
    changed_indices,
    changed_values,
    commit_move,
    empty_moves,
    evaluate_move,
    forget_moves,
    has_moves,
    price_move,
    write_move,
)
from swarmkit.core.compiled.operators import (
    OperatorTable,
    cross,
    draw_operator,
    propose,
    select_parents,
)
from swarmkit.core.compiled.ordering import better, sort_key
from swarmkit.core.compiled.random import (
    Stream,
    below,
    bits,
    exponential,
    fill_uniform,
    normal,
    other_than,
    stream,
    uniform,
)
from swarmkit.core.compiled.record import Evaluator, Move
from swarmkit.core.threads import spans, spread
from swarmkit.kernels.records import as_record

__all__ = [
    "Array", "Evaluator", "Floats", "Integers", "Move", "OperatorTable", "Stream", "apply_move",
    "as_record", "below", "better", "bits", "change", "change_all", "changed_indices",
    "changed_values", "charge", "commit_move", "compiler", "cross", "draw_operator", "empty_moves",
    "evaluate", "evaluate_batch", "evaluate_move", "exponential", "fill_uniform", "forget_moves",
    "going", "has_moves", "inlined", "is_compiled", "kernel", "layout", "leaf", "linked", "normal",
    "other_than", "perf_counter", "price_move", "progress", "propose", "remaining", "report",
    "select_parents", "sort_key", "spans", "spread", "stream", "uniform", "unpack", "write_move",
]  # fmt: skip
