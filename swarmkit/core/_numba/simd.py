"""The vector type behind `swarmkit.kernels.vectors.simd`, and its operations.

A vector is LLVM's `<32 x T>`, which LLVM splits into whatever registers the CPU has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
Vector: TypeAlias = Any

_INT32 = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


_MASK = _VectorType(types.boolean)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    order = ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes)
    return builder.shuffle_vector(value, value, order)


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _VectorType) -> Any:
    if given == wanted:
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, scalar, _INT32(0)), [0] * LANES)


def _common_type(*operands: Any) -> Any:
    """The one vector type among operands that are otherwise scalars; None if there is none."""
    others = {each for each in operands if not isinstance(each, types.Number)}
    return others.pop() if len(others) == 1 and isinstance(*others, _VectorType) else None  # type: ignore[call-arg]


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Turn `emit(builder, *vectors)` into code for operands that may include scalars."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _common_type(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair, vector) for pair in pairs))

    return lower


def _is_real(value: Any) -> bool:
    return not isinstance(value.type.element, ir.IntType)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(vector, [vector] * len(values)),
            f"llvm.{name}.v{LANES}{vector.element.intrinsic_name}",
        )
        return builder.call(function, values)

    return emit


def _arithmetic(real: str, whole: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, real if _is_real(a) else whole)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: (
        builder.fcmp_ordered(sign, a, b) if _is_real(a) else builder.icmp_signed(sign, a, b)
    )


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(_comparison(sign)(builder, a, b), a, b)


def _define_binary(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    type_callable(function)(
        lambda _: lambda a, b: _common_type(a, b) and (result or _common_type(a, b))
    )
    for operands in (
        (_VectorType, _VectorType),
        (_VectorType, types.Number),
        (types.Number, _VectorType),
    ):
        lower_builtin(function, *operands)(_lowering(emit))


def _define_unary(function: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: lambda a: _common_type(a))
    lower_builtin(function, _VectorType)(_lowering(emit))


def _define_operators() -> None:
    for name, real, whole in [
        ("add", "fadd", "add"),
        ("sub", "fsub", "sub"),
        ("mul", "fmul", "mul"),
        ("truediv", "fdiv", "sdiv"),
        ("and", "and_", "and_"),
        ("or", "or_", "or_"),
    ]:
        for form in f"__{name}__", f"__i{name}__":
            _define_binary(getattr(operator, form), _arithmetic(real, whole))
    for name, sign in {
        "lt": "<",
        "le": "<=",
        "gt": ">",
        "ge": ">=",
        "eq": "==",
        "ne": "!=",
    }.items():
        _define_binary(getattr(operator, name), _comparison(sign), _MASK)
    _define_unary(abs, _llvm("fabs"))
    _define_unary(operator.invert, lambda builder, mask: builder.not_(mask))


_define_operators()


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to `array[index]`, where indices left off the end are 0."""
    array_type, index_type = signature.args[:2]
    several = isinstance(index_type, types.BaseTuple)
    pairs = zip(
        cgutils.unpack_tuple(builder, values[1]) if several else [values[1]],
        index_type if several else [index_type],
        strict=True,
    )
    indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
    indices += [context.get_constant(types.intp, 0)] * (array_type.ndim - len(indices))
    array = context.make_array(array_type)(context, builder, values[0])
    return cgutils.get_item_pointer(context, builder, array_type, array, indices)


def _convert(builder: Any, value: Any, given: Any, wanted: Any, target: Any) -> Any:
    if given == wanted:
        return value
    wider = wanted.bitwidth > given.bitwidth
    conversion = {
        (True, True): builder.fpext if wider else builder.fptrunc,
        (True, False): builder.fptosi,
        (False, True): builder.sitofp,
        (False, False): builder.sext if wider else builder.trunc,
    }[isinstance(given, types.Float), isinstance(wanted, types.Float)]
    return conversion(value, target)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The 32 numbers of a C-ordered array from `index` on: `load(blocks, (b, j))`, `load(v, i)`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, signature, values)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    return (_VectorType(array.dtype)(array, index), lower) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector where `load` would read it, cast to the array's type."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = context.get_value_type(_VectorType(array.dtype))
        value = _convert(builder, values[2], vector.dtype, array.dtype, target)
        address = _address(context, builder, signature, values)
        builder.store(value, builder.bitcast(address, target.as_pointer()), align=1)

    usable = array.layout == "C" and array.mutable
    return (types.none(array, index, vector), lower) if usable else None


def _masked(
    context: Any, builder: Any, signature: Any, values: Any, vector: _VectorType
) -> tuple[Any, Any, Any]:
    """The address of a vector, its alignment, and the mask of its lanes that lie in the array."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    left = builder.sub(array.nitems, at)
    count = builder.select(builder.icmp_signed("<", left, left.type(LANES)), left, left.type(LANES))
    ones = builder.sub(builder.shl(left.type(1), count), left.type(1))
    mask = builder.bitcast(builder.trunc(ones, ir.IntType(LANES)), context.get_value_type(_MASK))
    pointer = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(array.data, [at]), pointer), _INT32(1), mask


def _call_masked(builder: Any, name: str, vector: Any, returned: Any, *operands: Any) -> Any:
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(returned, [operand.type for operand in operands]),
        f"llvm.masked.{name}.v{LANES}{vector.element.intrinsic_name}.p0",
    )
    return builder.call(function, operands)


@intrinsic
def load_within(_: Any, array: Any, at: Any) -> Any:
    """`load` from a place in an array of one dimension, with zeros for what lies past its end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        place = _masked(context, builder, signature, values, signature.return_type)
        return _call_masked(builder, "load", vector, vector, *place, vector(None))

    usable = array.layout == "C" and array.ndim == 1
    return (_VectorType(array.dtype)(array, at), lower) if usable else None


@intrinsic
def store_within(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Write a vector where `load_within` would read it, and nothing past the array's end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _masked(context, builder, signature, values, vector)
        _call_masked(builder, "store", values[2].type, ir.VoidType(), values[2], *place)

    usable = array.layout == "C" and array.ndim == 1 and array.mutable
    return (
        (types.none(array, at, vector), lower) if usable and array.dtype == vector.dtype else None
    )


@intrinsic
def broadcast(_: Any, value: Any, like: Any) -> Any:
    """`value` in every lane, with the type of `like`: an array, a vector or `np.int32`, say."""
    vector = _VectorType(like.dtype)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_vector(context, builder, values[0], value, vector)

    return vector(value, like), lower


@intrinsic
def cast(_: Any, vector: Any, like: Any) -> Any:
    """The vector with the type of `like`: an array, a vector or `np.float64`, say."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target = context.get_value_type(signature.return_type)
        return _convert(builder, values[0], vector.dtype, like.dtype, target)

    return _VectorType(like.dtype)(vector, like), lower


@intrinsic
def reinterpret(_: Any, vector: Any, like: Any) -> Any:
    """The vector's bits, read as another type of the same width."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return _VectorType(like.dtype)(vector, like), lower


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0 to 31, as int32."""
    numbers = ir.Constant(ir.VectorType(_INT32, LANES), list(range(LANES)))
    return _VectorType(types.int32)(), lambda *_: numbers


@intrinsic
def interleave(_: Any, a: Any, b: Any) -> Any:
    """The first 16 lanes of two vectors in turn: a[0], b[0], a[1], b[1] and so on."""
    lanes = [at // 2 + at % 2 * LANES for at in range(LANES)]
    order = ir.Constant(ir.VectorType(_INT32, LANES), lanes)
    return a(a, a), _lowering(lambda builder, *vectors: builder.shuffle_vector(*vectors, order))


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one instruction where the CPU has it."""
    return _common_type(a, b, c)(a, b, c), _lowering(_llvm("fmuladd"))


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each lane."""
    return vector(vector), _lowering(_llvm("sqrt"))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The lesser in each lane; `b` where either is NaN."""
    return _common_type(a, b)(a, b), _lowering(_extreme("<"))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The greater in each lane; `b` where either is NaN."""
    return _common_type(a, b)(a, b), _lowering(_extreme(">"))


@intrinsic
def select(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where the mask is set and `b` elsewhere. One of them may be a scalar."""
    vector = _common_type(a, b)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = _as_vector(context, builder, values[1], a, vector)
        return builder.select(values[0], chosen, _as_vector(context, builder, values[2], b, vector))

    return vector(mask, a, b), lower


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        while (half := value.type.count // 2) > 0:
            low, high = (_shuffle(builder, value, list(range(at, at + half))) for at in (0, half))
            value = combine(builder, low, high)
        return builder.extract_element(value, _INT32(0))

    return _lowering(emit)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, taken pairwise in the same order on every CPU."""
    return vector.dtype(vector), _reduction(_arithmetic("fadd", "add"))


@intrinsic
def least(_: Any, vector: Any) -> Any:
    """The least of the lanes."""
    return vector.dtype(vector), _reduction(_extreme("<"))


@intrinsic
def greatest(_: Any, vector: Any) -> Any:
    """The greatest of the lanes."""
    return vector.dtype(vector), _reduction(_extreme(">"))


@intrinsic
def lane(_: Any, vector: Any, number: Any) -> Any:
    """The number in one lane."""
    return vector.dtype(vector, number), lambda _, builder, __, values: builder.extract_element(
        *values
    )


@intrinsic
def mask_bits(_: Any, mask: Any) -> Any:
    """A mask as an integer whose bit i is lane i. It is 0 where no lane is set."""

    def emit(builder: Any, value: Any) -> Any:
        return builder.zext(builder.bitcast(value, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), _lowering(emit)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest set bit. `bits &= bits - 1` then clears it."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    """How many bits are set."""
    return bits(bits), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the CPU's cache, without waiting for it."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        operands = address, _INT32(0), _INT32(3), _INT32(1)  # to read, into all levels, as data
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, operands)

    return types.none(array, index), lower
