"""Clean environments outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
UV = find_uv_bin()
_LEFTOVERS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")


def call(*command, folder, **variables):
    """Run a command that must succeed, away from this checkout's code and compiled kernels."""
    inherited = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("PYTHON", "NUMBA", "PYTEST", "VIRTUAL_ENV"))
    }
    done = subprocess.run(
        command, cwd=folder, env=inherited | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def prepare(folder):
    """Put a copy of the project in source/, and an empty environment in env/."""
    shutil.copytree(ROOT, folder / "source", ignore=_LEFTOVERS)
    call(UV, "venv", "--python", sys.executable, "env", folder=folder)


def build_wheel(folder):
    call(UV, "build", "--wheel", "--out-dir", "dist", "source", folder=folder)
    return next(folder.glob("dist/*.whl"))


def install(folder, *requirements):
    call(UV, "pip", "install", "--python", "env", *requirements, folder=folder)


def program(folder, name):
    return shutil.which(name, path=folder / "env" / ("Scripts" if os.name == "nt" else "bin"))
