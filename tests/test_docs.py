"""Every ```python block of a page runs, in order, as one script in an empty folder."""

import re
import runpy
import shlex
from pathlib import Path

import attrs
import pytest
import typer

import swarmkit
from swarmkit.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def script_of(page):
    """The page with all but its code blanked, so that a traceback gives the page's own lines."""
    text = page.read_text("utf-8")
    lines = [""] * text.count("\n")
    for block in BLOCK.finditer(text):
        code = [line.removeprefix(block[1]) for line in block[2].splitlines()]
        first = text.count("\n", 0, block.start(2))
        lines[first : first + len(code)] = code
    return "\n".join(lines)


@pytest.mark.parametrize("page", [p for p in PAGES if script_of(p).strip()], ids=lambda p: p.name)
def test_the_code_of_a_page_runs_and_its_optimizers_pass_the_kit(
    page, tmp_path, monkeypatch, register
):
    (script := tmp_path / f"{page.name}.py").write_text(script_of(page), "utf-8")
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("swarmkit.register", register)
    names = runpy.run_path(str(script), run_name="__main__")
    for name in re.findall(r"^class (\w+)", script_of(page), re.MULTILINE):
        if issubclass(kind := names[name], swarmkit.Optimizer):
            parts = ("abc", "pso", "ga") if "parts" in attrs.fields_dict(kind) else ()
            swarmkit.testing.check_optimizer(swarmkit.optimizer(kind, *parts))
            if parts:  # as a part itself, it gets starts and migrants through its team
                inner = swarmkit.optimizer(kind, *parts)
                swarmkit.testing.check_optimizer(swarmkit.optimizer("islands", inner, "de"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_parse_and_its_options_exist(page):
    commands, text = typer.main.get_command(app).commands, page.read_text("utf-8")
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for line in re.findall(r"^swarmkit (.*)", block, re.MULTILINE):
            name, *arguments = shlex.split(line, comments=True)
            commands[name].make_context(name, arguments)
    options = [each for command in commands.values() for each in command.params]
    known = {name for each in options for name in each.opts + each.secondary_opts}
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= known | {"--nthreads"}  # that one is Dask's


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
