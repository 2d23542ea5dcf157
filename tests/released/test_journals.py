"""The Session journals that 0.1.0 wrote open whole, and go on."""

import itertools
import json
import shutil

import numpy as np
import pytest

import swarmkit
from tests.released import calls


def measured(journal):
    """The points of a journal, and their values where they are feasible."""
    batches = [json.loads(line) for line in journal.read_text().splitlines()]
    rows = [zip(b["x"], b["values"], b["inequalities"], strict=True) for b in batches if "x" in b]
    return [
        (tuple(x), v if max(g, default=0) <= 0 else np.nan) for x, v, g in itertools.chain(*rows)
    ]


@pytest.mark.parametrize("asks_otherwise", [False, True])
@pytest.mark.parametrize("name", calls.SESSIONS)
def test_no_measurement_is_lost_or_asked_for_again(name, asks_otherwise, tmp_path):
    journal = shutil.copy(calls.STORED / "journals" / f"{name}.jsonl", tmp_path / "journal")
    if asks_otherwise:  # as any later optimizer may: with another seed, none of its points recur
        heading, batches = journal.read_text().split("\n", 1)
        journal.write_text(json.dumps(json.loads(heading) | {"seed": 5}) + "\n" + batches)
    content, before = journal.read_bytes(), measured(journal)
    best = np.nanmax if name == "maximum" else np.nanmin
    opened = calls.session(name, journal).result()
    assert (opened.evaluations, opened.value) == (len(before), best([v for _, v in before]))
    assert journal.read_bytes() == content

    while not (session := calls.session(name, journal)).done:
        for x in itertools.islice(session, 5):
            calls.tell(name, session, x)
    after = measured(journal)
    assert journal.read_bytes().startswith(content)
    assert not dict(after[len(before) :]).keys() & dict(before).keys()
    assert len(before) < len(after) <= session.result().evaluations <= 120
    assert session.result().value == best([v for _, v in after])
    assert journal.read_text().count('"format"') <= 2  # one new search took over, at most


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"bounds": [(0, 1)] * 3}, "other bounds"),
        ({"bounds": [(-2, 3)] * 2}, "number of variables"),
        ({"inequalities": 1}, "inequalities"),
        ({"seed": 1}, "the seed was"),
        ({"max_evaluations": 10}, "it has 32 evaluations"),
    ],
)
def test_another_search_is_still_refused(change, named, tmp_path):
    journal = shutil.copy(calls.STORED / "journals" / "pso.jsonl", tmp_path / "journal")
    with pytest.raises(ValueError, match=named):
        swarmkit.Session(
            **{"bounds": calls.BOUNDS, **calls.SESSIONS["pso"]} | change, journal=journal
        )
