import hashlib
import pickle
from pathlib import Path

import numpy as np
import pytest

import swarmkit
from swarmkit.core import codec

SAMPLE = Path(__file__).parent / "version1.checkpoint"


def search(path):
    return swarmkit.maximize(
        lambda x: 5 - x @ x, [(-3, 3)] * 2, "abc", seed=7, max_evaluations=60, checkpoint=path
    )


@pytest.fixture
def path(tmp_path):
    search(tmp_path / "run")
    return tmp_path / "run"


def sealed(fields):
    content = codec.encode(fields)
    return f"swarmkit checkpoint 2 {hashlib.sha256(content).hexdigest()}\n".encode() + content


def test_a_file_of_version_1_stays_readable():
    saved = swarmkit.read_checkpoint(SAMPLE)
    assert (saved.optimizer, saved.seed, saved.evaluations, saved.kind) == ("abc", 7, 60, "box")
    assert saved.value == pytest.approx(5 - saved.x @ saved.x)
    assert saved.history[-1].value == saved.value > saved.history[0].value
    assert saved.stop_reason == "max_evaluations"


def test_a_newer_format_is_named(path):
    path.write_bytes(path.read_bytes().replace(b"checkpoint 2", b"checkpoint 3", 1))
    with pytest.raises(ValueError, match="version 3; this swarmkit reads up to 2"):
        search(path)


def test_any_damage_is_refused_and_left_untouched(path):
    content, rng = path.read_bytes(), np.random.default_rng(0)
    damaged = [b"", b"a,b\n1,2\n", pickle.dumps({}), content + b"\n"]
    for at in [*range(90), *rng.integers(len(content), size=60)]:
        flipped = bytes([content[at] ^ int(rng.integers(1, 256))])
        damaged += [content[:at], content[:at] + flipped + content[at + 1 :]]
    for each in damaged:
        path.write_bytes(each)
        with pytest.raises(ValueError, match=r"damaged|of version"):
            search(path)
        assert path.read_bytes() == each


def test_a_sealed_file_with_the_wrong_fields_is_refused(path):
    fields = codec.decode(path.read_bytes().partition(b"\n")[2])
    variants = [[], {}]
    variants += [fields | {name: junk} for name in fields for junk in ([[1]], {1: 2})]
    for variant in variants:
        path.write_bytes(sealed(variant))
        with pytest.raises(ValueError, match="damaged"):
            search(path)
