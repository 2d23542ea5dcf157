"""Scalars that a kernel changes in place."""

import functools
from typing import TypeVar, cast

import attrs
import numpy as np

Fields = TypeVar("Fields", bound=attrs.AttrsInstance)


def as_record(fields: Fields) -> Fields:
    """An attrs instance of ints, floats and bools as a NumPy record with the same attributes.

    Python and kernels can both assign to them, and the record can be kept in a state.
    """
    return cast(Fields, np.array([attrs.astuple(fields)], record_dtype(type(fields)))[0])


@functools.cache
def record_dtype(kind: type) -> np.dtype:
    """The dtype of such records, for an array of them."""
    types = {int: np.int64, float: np.float64, bool: np.bool_}
    return np.dtype((np.record, [(f.name, types[f.type]) for f in attrs.fields(kind)]), align=True)
