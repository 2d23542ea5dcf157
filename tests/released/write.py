"""How 0.1.0/ was written: `python write.py DOCS`, with swarmkit 0.1.0 and its docs folder.

Never run it with a later release. The point of the files is that 0.1.0 wrote them.
"""

import contextlib
import importlib.metadata
import io
import itertools
import json
import re
import shutil
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import calls
from calls import STORED, TABLE

from swarmkit.cli import main


def write_checkpoints(folder):
    for name, call in calls.STOPPED.items():
        least = 1 if name.startswith(("centers", "rules-auto", "no-limit")) else 120
        call(checkpoint=folder / name, callback=lambda best, least=least: best.evaluations >= least)
    calls.finished(checkpoint=folder / "finished")
    count = itertools.count(1)

    def slow(x):
        time.sleep(0.01)
        if next(count) == 34:
            raise RuntimeError
        return calls.bumpy(x)

    with contextlib.suppress(RuntimeError):
        calls.crashed(slow)(checkpoint=folder / "crashed")


def labels_from(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main([*map(str, arguments), "--json"])
    return "".join(map(str, json.loads(printed.getvalue() or "{}").get("labels", ""))) or None


def write_models(folder):
    expected = {}
    for name, options in calls.MODELS.items():
        model = folder / f"{name}.json"
        labels_from("cluster", TABLE, *options, "--save", model)
        cuts = {cut: ["-k", cut] if cut else [] for cut in ("", "1", "2", "3", "4")}
        found = {cut: labels_from("predict", model, STORED / "new.csv", *cuts[cut]) for cut in cuts}
        expected[name] = {cut: labels for cut, labels in found.items() if labels}
    (STORED / "predictions.json").write_text(json.dumps(expected, indent=1) + "\n")


def write_journals(folder):
    for name in calls.SESSIONS:
        session = calls.session(name, folder / f"{name}.jsonl")
        for x in itertools.islice(session, 4):
            calls.tell(name, session, x)


def write_examples(folder, docs):
    for page in docs.parent / "README.md", *docs.glob("*.md"):
        blocks = re.findall(r"^( *)```python *\n(.*?)^\1```", page.read_text(), re.M | re.S)
        if blocks:
            code = "\n".join(textwrap.dedent(block) for _, block in blocks)
            (folder / f"{page.stem}.txt").write_text(code)


if __name__ == "__main__":
    assert importlib.metadata.version("swarmkit") == "0.1.0"
    for name in "models", "journals", "examples":
        (STORED / name).mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        write_checkpoints(Path(scratch))
        shutil.make_archive(str(STORED / "checkpoints"), "zip", scratch)
    write_models(STORED / "models")
    write_journals(STORED / "journals")
    write_examples(STORED / "examples", Path(sys.argv[1]))
    calls.study(STORED / "study")
    (STORED / "study" / "report.html").unlink()  # large, and made again from the journal
