"""The Python blocks of each page of 0.1.0's docs still run, so the names they show still work."""

import runpy

import pytest

from tests.released.calls import STORED


@pytest.mark.parametrize("page", sorted(STORED.glob("examples/*.txt")), ids=lambda page: page.stem)
def test_the_code_of_a_released_page_runs(page, tmp_path, monkeypatch, register):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("swarmkit.register", register)
    runpy.run_path(str(page), run_name="__main__")
