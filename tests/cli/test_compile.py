import os
import subprocess
import sys

import pytest

import swarmkit
from swarmkit.cli import main

LATER = """
import numpy as np, swarmkit
rows = np.random.default_rng(1).normal(size=(500, 7))
swarmkit.cluster(rows, 5, "pso").predict(rows)
swarmkit.cluster(rows.astype("float32"), 2, "pso", max_size=300)
swarmkit.minimize(lambda x: x @ x, [(0, 1)] * 9, "pso", equalities=lambda x: x[0] - 0.5)
"""


@pytest.mark.slow
def test_nothing_is_left_to_compile_afterwards(tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "swarmkit", "compile", "pso", "--workers", "2"]
    subprocess.run(command, env=variables, check=True)
    compiled = set(tmp_path.rglob("*.nbc"))
    subprocess.run([sys.executable, "-c", LATER], env=variables, check=True)
    assert compiled
    assert set(tmp_path.rglob("*.nbc")) == compiled


def test_an_optimizer_that_fails_is_named(register, capsys):
    class Broken(swarmkit.Optimizer):
        spaces = ("labels",)

        def advance(self, run):
            raise KeyError("lost")

    register("broken", Broken)
    with pytest.raises(SystemExit, match="2"):
        main(["compile", "broken", "--workers", "1"])
    assert "broken on labels: KeyError: 'lost'" in capsys.readouterr().err
