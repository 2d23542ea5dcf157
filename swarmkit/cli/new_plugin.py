"""`swarmkit new-plugin`: a package to start an optimizer from."""

import importlib.resources
import importlib.util
import re
import string
from pathlib import Path
from typing import Annotated

from typer import Argument

from swarmkit.cli import terminal
from swarmkit.registry.catalog import catalog, require_name

Name = Annotated[str, Argument(metavar="NAME", help="What recipes will call the optimizer.")]

_FILES = {
    "pyproject": "pyproject.toml",
    "readme": "README.md",
    "module": "src/$package/__init__.py",
    "test": "tests/test_$package.py",
}


def new_plugin(name: Name) -> None:
    """Write a package with a working optimizer and its tests, in a new folder swarmkit-NAME."""
    words = _words(name)
    folder = Path(words["distribution"])
    if folder.exists():
        raise ValueError(f"{folder} already exists, and was left as it is")
    templates = importlib.resources.files("swarmkit.cli") / "plugin_template"
    for template, place in _FILES.items():
        path = folder / string.Template(place).substitute(words)
        text = (templates / f"{template}.template").read_text("utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(string.Template(text).substitute(words), "utf-8")
    terminal.say(
        f"Wrote {folder}. The optimizer is in src/{words['package']}/__init__.py. Next:\n\n"
        f'  cd {folder}\n  pip install -e ".[test]"\n  pytest\n'
        f"  swarmkit cluster sample:wine -k 3 --optimizer {words['name']}"
    )


def _words(given: str) -> dict[str, str]:
    if len(given) > 40 or not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", given):
        raise ValueError(
            f"{given[:60]!r} cannot name a plugin: use up to 40 letters, digits and single "
            "underscores, starting with a letter"
        )
    require_name(name := given.replace("-", "_"))
    package = f"swarmkit_{name.lower()}"
    if claims := catalog().claims("optimizer", name):
        raise ValueError(f"the optimizer {name!r} is already claimed by {claims[0].package}")
    if importlib.util.find_spec(package):
        raise ValueError(f"a package {package} is already installed; choose another name")
    return {"name": name, "package": package, "distribution": package.replace("_", "-")}
