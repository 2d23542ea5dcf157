import json
from typing import NamedTuple

import numpy as np
import pytest

from swarmkit.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def shop(tmp_path):
    """Groups of 10, 30 and 20 rows, and a last row with a gap."""
    rng = np.random.default_rng(0)
    lines = ["id,age,income,group"]
    for group, size, age, income in ("a", 10, 20, 9e4), ("b", 30, 40, 2e4), ("c", 20, 60, 6e4):
        for _ in range(size):
            cells = f"{rng.normal(age, 1):.1f},{rng.normal(income, 1000):.0f}"
            lines.append(f"{len(lines):04},{cells},{group}")
    path = tmp_path / "shop.csv"
    path.write_text("\n".join([*lines, "0099,NA,5,a", ""]))
    return path
