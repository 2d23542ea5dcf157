"""Short runs that between them reach the kernels of every kind of input."""

import contextlib
import functools
import io
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import swarmkit
from swarmkit import Floats, Unsuitable

Workload = Callable[[str], object]  # given a recipe

_SHORT: dict[str, Any] = {"seed": 0, "max_evaluations": 2_000, "threads": 1}


def plain_optimizers() -> list[str]:
    """The installed ones, except combinators, which need parts."""
    names = []
    for name in swarmkit.optimizers():
        with contextlib.suppress(ValueError):
            swarmkit.optimizer(name)
            names.append(name)
    return names


def jobs(recipes: Sequence[str]) -> list[tuple[str, str]]:
    """Each workload with each recipe; but large inputs only with the default."""
    return [
        (name, recipe)
        for recipe in recipes
        for name in WORKLOADS
        if recipe == "auto" or name not in _LARGE
    ]


def run(workload: Workload, recipe: str) -> str:
    """The error of a run; empty if it had none, or if the optimizer refused the problem."""
    try:
        with contextlib.suppress(Unsuitable):
            workload(recipe)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def _blobs(rows: int = 120, features: int = 3, groups: int = 4) -> Floats:
    rng = np.random.default_rng(0)
    centers = 3 * rng.normal(size=(groups, features))
    return centers[rng.integers(groups, size=rows)] + rng.normal(size=(rows, features))


def _clustering(data: Callable[[], Any], k: int | None = 4, **options: Any) -> Workload:
    def workload(recipe: str) -> None:
        result = swarmkit.cluster(rows := data(), k, recipe, **_SHORT | options)
        result.predict(rows)

    return workload


def _function(space: Callable[[], Any], f: Callable[..., Any] = np.std, **options: Any) -> Workload:
    return lambda recipe: swarmkit.minimize(f, space(), recipe, **_SHORT | options)


def _sparse() -> Any:
    from scipy import sparse

    return sparse.random_array((120, 30), density=0.3, random_state=0, format="csr")


def _mixed() -> Any:
    import polars as pl

    return pl.DataFrame(_blobs()).with_columns(kind=pl.Series(["a", "b", "c"] * 40))


def _command(*arguments: str) -> Workload:
    def workload(recipe: str) -> None:
        from swarmkit.cli.app import app

        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            files = f"--output={Path(folder, 'out.csv')}", f"--plot={Path(folder, 'out.png')}"
            options = f"--optimizer={recipe}", *arguments, *files
            app(["cluster", "sample:wine", *options], standalone_mode=False)

    return workload


def _box() -> list[tuple[float, float]]:
    return [(-1, 1)] * 3


def _in_float32(*shape: int) -> Any:
    return _blobs(*shape).astype(np.float32)


_LARGE: dict[str, Workload] = {
    "many rows": _clustering(functools.partial(_blobs, 200_000, 8, 30), 30),
    "many rows in float32": _clustering(functools.partial(_in_float32, 200_000, 8, 30), 30),
    "wide rows": _clustering(functools.partial(_blobs, 8_000, 256, 30), 200),
    "wide rows in float32": _clustering(functools.partial(_in_float32, 8_000, 256, 30), 200),
    "many rows without k": _clustering(functools.partial(_blobs, 30_000), None),
    "many rows by medoids": _clustering(functools.partial(_blobs, 30_000), medoids=True),
    "the command": _command("-k", "3"),
    "the command without k": _command(),
}
WORKLOADS: dict[str, Workload] = {
    "rows": _clustering(_blobs),
    "a function": _function(_box, max_evaluations=300),
    "rows in float32": _clustering(_in_float32),
    "constraints": _function(_box, inequalities=np.mean, max_evaluations=300),
    "rows without k": _clustering(_blobs, None),
    "integers": _function(_box, integrality=[True, False, False], max_evaluations=300),
    "rows under distances": _clustering(_blobs, objective="distance"),
    "labels": _function(lambda: swarmkit.Labels(9, 3), max_evaluations=300),
    "sizes and links": _clustering(_blobs, max_size=40, must_link=[(0, 1)], cannot_link=[(2, 3)]),
    "permutations": _function(lambda: swarmkit.Permutation(9), max_evaluations=300),
    "tours": lambda recipe: swarmkit.solve(swarmkit.problems.tour(_blobs(9, 9)), recipe, **_SHORT),
    "assignments": lambda recipe: swarmkit.solve(
        swarmkit.problems.assignment(_blobs(9, 9), _blobs(9, 9)), recipe, **_SHORT
    ),
    "medoids": _clustering(_blobs, medoids=True),
    "two objectives": _function(_box, lambda x: x[:2], objectives=2, max_evaluations=300),
    "cosine": _clustering(_blobs, metric="cosine"),
    "sparse rows": _clustering(_sparse),
    "categories": _clustering(_mixed, None),
    **_LARGE,
}
