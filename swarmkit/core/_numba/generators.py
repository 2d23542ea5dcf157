"""A NumPy Generator behind a plain address, for users' compiled operators."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.extending import intrinsic

_GENERATOR = typeof(np.random.default_rng(0))
_BITGEN_FIELDS = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"


def address_of_generator(rng: np.random.Generator) -> int:
    """That of its `bitgen_t`. The caller keeps the generator alive."""
    return int(rng.bit_generator.ctypes.bit_generator.value)


@intrinsic
def generator_at(typing: Any, address: Any) -> Any:
    """In a kernel, the Generator at that address."""

    def generate(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        word = ir.IntType(64)
        words = builder.inttoptr(operands[0], word.as_pointer())
        bits_type = context.data_model_manager[_GENERATOR].get_type("bit_generator")
        bits = cgutils.create_struct_proxy(bits_type)(context, builder)
        for place, name in enumerate(_BITGEN_FIELDS):
            setattr(bits, name, builder.load(builder.gep(words, [word(place)])))
        bits.state_address, bits.bit_generator = bits.state, operands[0]
        generator = cgutils.create_struct_proxy(_GENERATOR)(context, builder)
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()

    return _GENERATOR(types.int64), generate
