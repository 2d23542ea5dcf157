import contextlib

import numpy as np
import pytest

import swarmkit
from swarmkit import files


@pytest.mark.parametrize("optimizer", ["kmeans", "peaks"])
def test_a_model_with_damaged_bytes_labels_rows_or_is_refused(optimizer, tmp_path):
    data, path = files.load("sample:iris", scale="standard"), tmp_path / "model.json"
    result = swarmkit.cluster(data.X, 2, optimizer, seed=0)
    files.Model.of(data, result, "sse", np.arange(2)).save(path)
    content, rng, loaded = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(200):
        at = rng.integers(rng.choice([min(700, len(content)), len(content)]))
        junk = rng.choice(["", "-", "7", "[]", "null", '"', "e999", "\xff"]).encode("latin-1")
        path.write_bytes(content[:at] + junk + content[at + rng.integers(1, 4) :])
        with contextlib.suppress(ValueError):
            assert set(files.Model.load(path).predict(data.table)[1]) <= {0, 1}
            loaded += 1
    assert 0 < loaded < 200
