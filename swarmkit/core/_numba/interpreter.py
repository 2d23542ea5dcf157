"""Calls from a kernel back into CPython, at a fifth of the cost of Numba's object mode."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _call_c(builder: Any, name: str, returned: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returned, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


class _Call:
    """Emits `function(source())` under the GIL, and holds the object that this gives."""

    def __init__(self, context: Any, builder: Any, source: Any, function: Any) -> None:
        self._context, self._builder = context, builder
        self.python = python = context.get_python_api(builder)
        self._gil, self._held = python.gil_ensure(), cgutils.alloca_once(builder, python.pyobj)
        self._hold(source)
        with builder.if_then(cgutils.is_not_null(builder, function)):
            self.pass_through(function)

    @property
    def outcome(self) -> Any:
        return self._builder.load(self._held)

    def pass_through(self, callee: Any) -> None:
        self._hold(callee, self.outcome)

    def is_a(self, thing: Any, *kinds: str) -> Any:
        builder, python, found = self._builder, self.python, cgutils.false_bit
        for kind in kinds:
            pair = python.get_type(thing), python.get_c_object(f"Py{kind}_Type")
            answer = _call_c(builder, "PyType_IsSubtype", ir.IntType(32), *pair)
            found = builder.or_(found, cgutils.is_not_null(builder, answer))
        return found

    def finish(self) -> None:
        self.python.decref(self.outcome)
        self._fail_if(self.python.c_api_error())
        self.python.gil_release(self._gil)

    def _hold(self, callee: Any, *arguments: Any) -> None:
        python, builder = self.python, self._builder
        outcome = python.call_function_objargs(builder.inttoptr(callee, python.pyobj), arguments)
        for argument in arguments:
            python.decref(argument)
        self._fail_if(cgutils.is_null(builder, outcome))
        builder.store(outcome, self._held)

    def _fail_if(self, condition: Any) -> None:
        with cgutils.if_unlikely(self._builder, condition):
            self.python.gil_release(self._gil)
            self._context.call_conv.return_exc(self._builder)


@intrinsic
def call_python(typing: Any, source: Any, function: Any, coerce: Any) -> Any:
    """`float(function(source()))`, each given by its `id`. An exception passes through the kernel.

    `function` may be 0, to skip it. `coerce` gets a result that is neither a float nor an int.
    """

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        call = _Call(context, builder, *operands[:2])
        with cgutils.if_unlikely(builder, builder.not_(call.is_a(call.outcome, "Float", "Long"))):
            call.pass_through(operands[2])
        number = call.python.float_as_double(call.outcome)
        call.finish()
        return number

    return types.float64(types.int64, types.int64, types.int64), generate


@intrinsic
def sum_in_python(typing: Any, source: Any, function: Any, total: Any, term: Any, flag: Any) -> Any:
    """Like `call_python`, but Σ `term(number, flag)` over a float, or a tuple or list of floats.

    `term` is a kernel. `total` gets any other result, and must give that sum.
    """
    adding = term.get_call_type(typing, (types.float64, flag), {})

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        call = _Call(context, builder, *operands[:2])
        python, outcome = call.python, call.outcome
        running = cgutils.alloca_once_value(builder, python.double(0))
        plain = cgutils.alloca_once_value(builder, cgutils.true_bit)

        def add(item: Any) -> None:
            with builder.if_else(call.is_a(item, "Float")) as (is_float, otherwise):
                with is_float:
                    pair = python.float_as_double(item), operands[4]
                    share = context.get_function(term, adding)(builder, pair)
                    builder.store(builder.fadd(builder.load(running), share), running)
                with otherwise:
                    builder.store(cgutils.false_bit, plain)

        with builder.if_else(call.is_a(outcome, "Tuple", "List")) as (several, single):
            with several:
                items = python.sequence_tuple(outcome)
                with cgutils.for_range(builder, python.tuple_size(items)) as loop:
                    add(_call_c(builder, "PyTuple_GetItem", python.pyobj, items, loop.index))
                python.decref(items)
            with single:
                add(outcome)
        with builder.if_then(builder.not_(builder.load(plain))):
            call.pass_through(operands[2])
            builder.store(python.float_as_double(call.outcome), running)
        call.finish()
        return builder.load(running)

    return types.float64(types.int64, types.int64, types.int64, term, flag), generate


@intrinsic
def perf_counter(typing: Any) -> Any:
    """`time.perf_counter()`, without the GIL."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        word, double = ir.IntType(64), ir.DoubleType()
        if sys.version_info >= (3, 13):
            reading = cgutils.alloca_once(builder, word)
            _call_c(builder, "PyTime_PerfCounterRaw", ir.IntType(32), reading)
            nanoseconds = builder.load(reading)
        else:
            nanoseconds = _call_c(builder, "_PyTime_GetPerfCounter", word)
        return builder.fmul(builder.sitofp(nanoseconds, double), double(1e-9))

    return types.float64(), generate
