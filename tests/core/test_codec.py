import io
import json
import sys
from typing import Any, NamedTuple

import attrs
import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra import numpy as npst

import swarmkit
from swarmkit.core import codec
from swarmkit.core.handler import Deb


class Pair(NamedTuple):
    left: Any
    right: Any


@attrs.frozen
class Built:
    content: Any
    constructed = []  # noqa: RUF012

    def __attrs_post_init__(self):
        self.constructed.append(self)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
ARRAYS = npst.arrays(npst.scalar_dtypes(), npst.array_shapes(min_dims=0, min_side=0, max_side=3))
PLAIN = st.recursive(
    ATOMS | ARRAYS | st.floats().map(np.float64) | st.integers(0, 9).map(np.int32),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.text() | st.integers() | st.tuples(st.integers()), inner, max_size=3)
        | st.builds(Pair, inner, inner)
        | st.builds(Built, inner)
    ),
    max_leaves=8,
)


def spelled(data):
    if isinstance(data, np.ndarray | np.generic):
        return type(data), data.dtype, data.shape, data.tobytes()
    if isinstance(data, dict):
        return dict, spelled(list(data.items()))
    if isinstance(data, list | tuple):
        return type(data), [spelled(item) for item in data]
    return (Built, spelled(data.content)) if isinstance(data, Built) else repr(data)


def archive(outline, save=np.savez, **arrays):
    save(
        file := io.BytesIO(),
        outline=np.frombuffer(json.dumps(outline).encode(), np.uint8),
        **arrays,
    )
    return file.getvalue()


@given(PLAIN)
def test_plain_data_comes_back_with_the_same_types_and_bits(data):
    assert spelled(codec.decode(codec.encode(data))) == spelled(data)


def test_an_array_held_twice_is_still_one_writable_array():
    shared = np.zeros(3)
    loaded = codec.decode(codec.encode(Pair(shared, [shared, shared.copy()])))
    loaded.left[0] = 1
    assert [each[0] for each in loaded.right] == [1, 0]


def test_a_record_without_fields_is_saved():
    assert codec.decode(codec.encode(Deb())) == Deb()


def test_decoding_runs_no_constructor():
    content = codec.encode(Built(1))
    Built.constructed.clear()
    assert codec.decode(content).content == 1
    assert not Built.constructed


@pytest.mark.parametrize("data", [{1}, len, np.array([None]), np.random.default_rng(0)])
def test_what_is_not_plain_data_is_refused_with_advice(data):
    with pytest.raises(TypeError, match="keep the state to arrays"):
        codec.encode({"state": data})


def test_a_class_that_could_not_be_found_again_is_refused_when_saving():
    class Local(NamedTuple):
        x: int

    with pytest.raises(TypeError, match="outside any function"):
        codec.encode(Local(1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (archive({"array": 0}, arr_0=np.array([None])), "pickle"),
        (archive({"array": 0}, np.savez_compressed, arr_0=np.zeros(9)), "compressed"),
        (archive({"record": ["builtins", "print", {}]}), "no class builtins.print"),
        (archive({"record": ["builtins", "dict", {}]}), "saved fields"),
        (archive({"record": ["swarmkit.core.budget", "Budget", {"coins": 1}]}), "saved fields"),
        (archive({"surprise": 1}), "unknown kind"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_foreign_content_is_refused(content, cause):
    with pytest.raises(ValueError, match=cause):
        codec.decode(content)


def test_only_plugins_modules_are_imported(tmp_path, monkeypatch):
    (tmp_path / "my_search").mkdir()
    (tmp_path / "my_search/state.py").write_text(
        "import typing\nclass State(typing.NamedTuple):\n    x: int\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    content = archive({"record": ["my_search.state", "State", {"x": 1}]})
    with pytest.raises(ValueError, match="no class my_search"):
        codec.decode(content)
    assert "my_search" not in sys.modules

    plugin = type("Search", (swarmkit.AskTell,), {"__module__": "my_search"})
    monkeypatch.setitem(codec.REGISTERED_NAMES, plugin, "search")
    assert codec.decode(content) == (1,)


def test_damaged_bytes_give_the_same_data_or_a_value_error():
    data = {"a": Pair(np.arange(5.0), "text"), "b": [1, 2.5, None]}
    content, rng, refused = codec.encode(data), np.random.default_rng(0), 0
    for _ in range(400):
        damaged = bytearray(content)
        damaged[rng.integers(len(content))] ^= int(rng.integers(1, 256))
        try:
            loaded = codec.decode(bytes(damaged[: rng.choice([None, rng.integers(len(content))])]))
        except ValueError:
            refused += 1
        else:
            assert spelled(loaded) == spelled(data)
    assert refused > 200


def test_aligned_records_stay_aligned():
    rows = np.array([(1, 2.5)], np.dtype([("flag", "i1"), ("value", "f8")], align=True))
    first, again, one = codec.decode(codec.encode([rows, rows, rows[0]]))
    assert first is again
    assert first.tolist() == [(1, 2.5)] == [one.tolist()]
    assert first.dtype.isalignedstruct
    assert one.dtype.isalignedstruct
