"""Rerun benchmarks and rewrite their results: `python -m benchmarks --data-dir DIR [TOPIC ...]`."""

import argparse
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import instruction_set

RESULTS = Path(__file__).with_name("results")
ON_TWO_THREADS = ("studies", "dask_data")
SLOW_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")  # would hold the peers back


def measure(topic, data_dir):
    """A topic's Markdown, from a process of its own."""
    variables = {name: value for name, value in os.environ.items() if name not in SLOW_BLAS}
    threads = "2" if topic in ON_TWO_THREADS else "1"
    variables |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    command = [sys.executable, "-m", f"benchmarks.{topic}", "--data-dir", data_dir]
    return subprocess.check_output(command, env=variables, encoding="utf-8")


def machine():
    from llvmlite.binding import get_host_cpu_name

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    return (
        f"Measured on {os.cpu_count()} cores of a {get_host_cpu_name()} CPU ({instruction_set()}) "
        f"under {platform.system()}, with swarmkit {version('swarmkit')}, "
        f"Python {platform.python_version()}, {libraries}."
    )


if __name__ == "__main__":
    topics = sorted(path.stem for path in RESULTS.glob("*.md"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True, help="see docs/benchmarks.md")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(topics))
    arguments = parser.parse_args()
    for unknown in (topic for topic in arguments.topics if not find_spec(f"benchmarks.{topic}")):
        parser.error(f"there is no topic {unknown!r}")
    for topic in arguments.topics or topics:
        print(topic, flush=True)
        tables = measure(topic, arguments.data_dir).strip()
        (RESULTS / f"{topic}.md").write_text(f"{machine()}\n\n{tables}\n", "utf-8")
