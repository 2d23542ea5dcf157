"""The models that 0.1.0 saved label new rows as they did then, at every k."""

import json

import pytest

from swarmkit.cli import main
from tests.released.calls import STORED

PREDICTIONS = json.loads((STORED / "predictions.json").read_text())


@pytest.mark.parametrize(
    ("name", "k"), [(name, k) for name, cuts in PREDICTIONS.items() for k in cuts]
)
def test_a_model_predicts_the_same_labels(name, k, capsys):
    files = STORED / "models" / f"{name}.json", STORED / "new.csv"
    with pytest.raises(SystemExit) as exit:
        main(["predict", *map(str, files), "--json", *(["-k", k] if k else [])])
    printed = capsys.readouterr()
    assert exit.value.code == 0, printed.err
    assert "".join(map(str, json.loads(printed.out)["labels"])) == PREDICTIONS[name][k]
