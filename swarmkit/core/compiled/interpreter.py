"""Calls from a kernel back into CPython, at a fifth of the cost of Numba's object mode."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def call_python(typing: Any, source: Any, function: Any, coerce: Any) -> Any:
    """`float(function(source()))`, each given by its `id`. An exception passes through the kernel.

    `function` may be 0, to skip it. `coerce` gets a result that is neither a float nor an int.
    """

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        python = context.get_python_api(builder)
        source, function, coerce = (builder.inttoptr(word, python.pyobj) for word in operands)
        gil = python.gil_ensure()
        current = cgutils.alloca_once(builder, python.pyobj)

        def fail_if(condition: Any) -> None:
            with cgutils.if_unlikely(builder, condition):
                python.gil_release(gil)
                context.call_conv.return_exc(builder)

        def keep(outcome: Any) -> None:
            fail_if(cgutils.is_null(builder, outcome))
            builder.store(outcome, current)

        def pass_through(callee: Any) -> None:
            argument = builder.load(current)
            outcome = python.call_function_objargs(callee, [argument])
            python.decref(argument)
            keep(outcome)

        def is_a(kind: str) -> Any:
            signature = ir.FunctionType(ir.IntType(32), [python.pyobj] * 2)
            test = cgutils.get_or_insert_function(builder.module, signature, "PyType_IsSubtype")
            kinds = python.get_type(builder.load(current)), python.get_c_object(kind)
            return cgutils.is_not_null(builder, builder.call(test, kinds))

        keep(python.call_function_objargs(source, []))
        with builder.if_then(cgutils.is_not_null(builder, function)):
            pass_through(function)
        with (
            cgutils.if_unlikely(builder, builder.not_(is_a("PyFloat_Type"))),
            builder.if_then(builder.not_(is_a("PyLong_Type"))),
        ):
            pass_through(coerce)
        number = python.float_as_double(builder.load(current))
        python.decref(builder.load(current))
        fail_if(python.c_api_error())
        python.gil_release(gil)
        return number

    return types.float64(types.int64, types.int64, types.int64), generate


@intrinsic
def perf_counter(typing: Any) -> Any:
    """`time.perf_counter()`, without the GIL."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        word, double = ir.IntType(64), ir.DoubleType()

        def call(name: str, returned: Any, *arguments: Any) -> Any:
            kind = ir.FunctionType(returned, [argument.type for argument in arguments])
            return builder.call(
                cgutils.get_or_insert_function(builder.module, kind, name), arguments
            )

        if sys.version_info >= (3, 13):
            reading = cgutils.alloca_once(builder, word)
            call("PyTime_PerfCounterRaw", ir.IntType(32), reading)
            nanoseconds = builder.load(reading)
        else:
            nanoseconds = call("_PyTime_GetPerfCounter", word)
        return builder.fmul(builder.sitofp(nanoseconds, double), double(1e-9))

    return types.float64(), generate
