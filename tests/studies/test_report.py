import base64
import math
import os
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import swarmkit

BOUNDS = [(-2, 3)] * 2
MARKUP = "_<script>x()</script> $\\a$ & {{7*7}}"
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.tags, self.links = "", set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text

    def figures(self):
        images = [link.partition(",")[2] for link in self.links if link.startswith("data:")]
        return ["".join(ElementTree.fromstring(base64.b64decode(i)).itertext()) for i in images]


def raising(x):
    raise ValueError("<img src=x>")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    problems = {MARKUP: (lambda x: x @ x, BOUNDS), "broken": (raising, BOUNDS)}
    optimizers = {MARKUP: "abc", "pso": "pso", "small": "abc(colony=4)"}
    swarmkit.compare(problems, optimizers, runs=2, max_evaluations=90, output=folder, workers=1)
    return folder / "report.html"


def test_the_page_has_its_parts_and_needs_no_other_file(report):
    page = Page(report.read_text("utf-8"))
    for words in "Friedman", "Holm", "too few runs", "Seconds", "±", "6 runs failed", "numpy":
        assert words in page.text
    assert all(link.startswith(("data:", "#")) for link in page.links)
    ranking, convergence = page.figures()
    assert "mean rank" in ranking
    assert "seconds" in convergence


def test_users_text_stays_text(report):
    page = Page(report.read_text("utf-8"))
    assert "script" not in page.tags
    assert MARKUP in page.text
    assert "ValueError: <img src=x>" in page.text
    assert all(MARKUP in figure for figure in page.figures())


@pytest.mark.parametrize(
    "problem",
    [
        swarmkit.FunctionProblem(lambda x: 0.0, BOUNDS),
        swarmkit.FunctionProblem(lambda x: math.nan, BOUNDS),
        swarmkit.FunctionProblem(lambda x: math.inf if x[0] > -1 else -math.inf, BOUNDS),
        swarmkit.FunctionProblem(lambda x: 1e308 * math.sin(x[0]), BOUNDS, maximize=True),
        swarmkit.FunctionProblem(lambda x: 1e-320 * x[0], BOUNDS),
        swarmkit.FunctionProblem(sum, BOUNDS, inequalities=lambda x: 1.0),
    ],
    ids=["flat", "nan", "infinite", "huge", "tiny", "infeasible"],
)
def test_awkward_values_still_give_a_report(problem, tmp_path):
    options = {"runs": 3, "seed": 0, "max_evaluations": 9, "workers": 1}
    study = swarmkit.compare([problem], ["abc"], output=tmp_path, **options)
    assert not study.failures
    assert "nothing to test" in Page((tmp_path / "report.html").read_text("utf-8")).text


def browse(page, *action):
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    profile = f"--user-data-dir={page.parent / 'profile'}"
    flags = [*CHROMIUM_FLAGS.split(), *["--no-sandbox"] * is_root, profile]
    command = ["chromium", *flags, *action, page.as_uri()]
    return subprocess.run(command, capture_output=True, check=True, text=True, timeout=120).stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_draws_the_figures_and_keeps_names_as_text(report, tmp_path):
    from PIL import Image

    page = Page(browse(report, "--dump-dom"))
    assert MARKUP in page.text
    assert "script" not in page.tags
    browse(report, f"--screenshot={tmp_path / 'page.png'}", "--window-size=1100,3000")
    colours = {
        colour for _, colour in Image.open(tmp_path / "page.png").convert("RGB").getcolors(2**24)
    }
    assert {(0xD5, 0x5E, 0x00), (0x00, 0x9E, 0x73)} <= colours  # the ranking's bar, and a curve


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
@pytest.mark.parametrize(("optimizers", "problems"), [(5, 6), (12, 11), (12, 12)])
def test_no_column_is_cut_off_at_1200_pixels(optimizers, problems, tmp_path):
    cases = [(lambda x, n=n: 1e6 * n + 1e4 * (x @ x), BOUNDS) for n in range(problems)]
    recipes = [f"chain(pso(swarm={n + 4}), nelder_mead)" for n in range(optimizers)]
    swarmkit.compare(cases, recipes, runs=2, seed=0, max_evaluations=60, output=tmp_path, workers=1)
    count_hidden = """<script>document.title = 'hidden: ' +
        [...document.querySelectorAll('.scroll')]
        .filter(box => box.scrollWidth > box.clientWidth).length</script>"""
    source = (tmp_path / "report.html").read_text("utf-8").replace("Content-Security-Policy", "")
    (measured := tmp_path / "measured.html").write_text(source + count_hidden, "utf-8")
    assert "hidden: 0<" in browse(measured, "--dump-dom", "--window-size=1200,900")
