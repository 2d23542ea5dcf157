"""What the topics share: arguments, data, timing and Markdown."""

import argparse
import contextlib
import os
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import swarmkit

IMAGES = Path(__file__).parent.parent / "docs" / "images"
_HASWELL = "64bit avx avx2 bmi bmi2 cmov cx16 f16c fma lzcnt movbe popcnt sse4.2 xsave"
AVX2 = {  # the environment in which Numba compiles for most users' CPUs
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": ",".join(f"+{feature}" for feature in _HASWELL.split()),
}


def instruction_set() -> str:
    """The widest vectors that kernels are compiled for."""
    from llvmlite.binding import get_host_cpu_features

    features = os.environ.get("NUMBA_CPU_FEATURES") or get_host_cpu_features().flatten()
    names = {"+avx512f": "AVX-512", "+avx2": "AVX2", "+neon": "NEON"}
    return next((names[flag] for flag in names if flag in features.split(",")), "no wide vectors")


def data_dir() -> Path:
    """The folder given as --data-dir, which holds uci/, mssc/ and shapes/."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, required=True)
    return parser.parse_known_args()[0].data_dir


def load(name: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The raw features of a set such as "uci/wine", and its `class` column if it has one."""
    cells = np.loadtxt(data_dir() / f"{name}.csv", dtype=str, delimiter=",")
    if cells[0, -1] == "class":
        return cells[1:, :-1].astype(float), cells[1:, -1]
    return cells[1:].astype(float), None


def hold_pandas_to_one_thread() -> None:
    import pandas as pd

    with contextlib.suppress(pd.errors.OptionError):  # from 3.1 it reads a large CSV on every core
        pd.set_option("mode.max_threads", 1)


def timed(work: Callable[[], Any], repeats: int = 1, warm: bool = False) -> tuple[float, Any]:
    """The median seconds of some calls, and what the last one returned."""
    if warm:
        work()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        outcome = work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), outcome


def study(problems: Any, recipes: list[str], runs: int, **options: Any) -> Any:
    """`swarmkit.compare` in this process, with each optimizer's own rule unless given a limit."""
    quietly = {"seed": 0, "indices": (), "workers": 1, "progress": False, "equal_budgets": False}
    return swarmkit.compare(problems, recipes, runs=runs, **quietly | options)


def peak_bytes(work: Callable[[], Any]) -> int:
    """The most memory that Python and NumPy hold at once during a call, beyond what they held."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def section(title: str, method: str) -> None:
    """Start a section with how its figures are measured."""
    print(f"## {title}\n\n{' '.join(method.split())}\n", flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a table. Floats get three significant digits; format others yourself."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(_cell, row)), "|")
    print(flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return str(value)
