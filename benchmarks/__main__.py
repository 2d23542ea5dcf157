"""Rerun benchmarks and rewrite their page: `python -m benchmarks --data-dir DIR [TOPIC ...]`."""

import argparse
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
THREADS = {  # for each topic, in the order of the page
    "lowest_sse": 1,
    "large_clustering": 1,
    "unknown_k": 1,
    "palettes": 1,
    "constrained_clustering": 1,
    "bbob": 1,
    "constrained_functions": 1,
    "against_pygmo": 1,
    "bee_colony": 1,
    "baselines": 1,
    "transporter_ants": 1,
    "hybrids": 1,
    "command_line": 1,
    "everything": 1,
    "studies": 2,
    "dask_data": 2,
}
SLOW_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")  # would hold the peers back


def measure(topic, data_dir):
    """A topic's Markdown, from a process of its own."""
    variables = {name: value for name, value in os.environ.items() if name not in SLOW_BLAS}
    variables |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(THREADS[topic]))
    command = [sys.executable, "-m", f"benchmarks.{topic}", "--data-dir", data_dir]
    return subprocess.check_output(command, env=variables, encoding="utf-8")


def machine():
    from llvmlite.binding import get_host_cpu_name

    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    return (
        f"Measured on {os.cpu_count()} cores of a {get_host_cpu_name()} CPU "
        f"under {platform.system()}, with Python {platform.python_version()}, {libraries}.\n"
    )


def rewrite(name, text):
    """Replace what stands between a pair of the page's markers."""
    between = re.compile(f"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page, found = between.subn(
        lambda m: f"{m[1]}\n{text.strip()}\n\n{m[2]}", PAGE.read_text("utf-8")
    )
    PAGE.write_text(page, "utf-8")
    if not found:
        sys.exit(f"{PAGE.name} has no <!-- {name} --> markers")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", required=True, help="holds uci/, mssc/ and shapes/")
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=", ".join(THREADS))
    arguments = parser.parse_args()
    for unknown in set(arguments.topics) - set(THREADS):
        parser.error(f"there is no topic {unknown!r}")
    rewrite("machine", machine())
    for topic in arguments.topics or THREADS:
        print(topic, flush=True)
        rewrite(topic, measure(topic, arguments.data_dir))
