"""The standard test problems with several objectives. Every function takes a candidate per row."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from swarmkit import Floats, FunctionProblem
from swarmkit.core.parameters import check

Formula = Callable[[Floats], Floats]


def zdt(number: int, variables: int | None = None) -> FunctionProblem:
    """ZDT1 to 4, or 6. Zitzler, Deb and Thiele (2000)."""
    _require(number, (1, 2, 3, 4, 6), "ZDT")
    variables = _variables(variables, 30 if number <= 3 else 10, least=2)
    bounds = [(0, 1)] + [(-5, 5) if number == 4 else (0, 1)] * (variables - 1)
    return _problem(functools.partial(_zdt, number), bounds, 2)


def dtlz(number: int, objectives: int = 3, variables: int | None = None) -> FunctionProblem:
    """DTLZ1 to 7. Deb, Thiele, Laumanns and Zitzler (2005)."""
    _require(number, range(1, 8), "DTLZ")
    check("objectives", objectives, "int", at_least=2)
    variables = _variables(variables, objectives - 1 + {1: 5, 7: 20}.get(number, 10), objectives)
    return _problem(functools.partial(_dtlz, number, objectives), [(0, 1)] * variables, objectives)


def wfg(number: int, objectives: int = 2, variables: int | None = None) -> FunctionProblem:
    """WFG1 to 9. Huband, Hingston, Barone and While (2006).

    The first 2(m − 1) variables, and at least 4, give the position on the front. The rest, by
    default 20, give the distance from it; WFG2 and 3 need an even number of those.
    """
    _require(number, range(1, 10), "WFG")
    check("objectives", objectives, "int", at_least=2)
    positions = max(4, 2 * (objectives - 1))
    variables = _variables(variables, positions + 20, least=positions + 1)
    if number in (2, 3) and variables % 2:
        raise ValueError(f"WFG{number} needs an even number of variables, not {variables}")
    bounds = [(0, 2 * i + 2) for i in range(variables)]
    return _problem(functools.partial(_wfg, number, objectives, positions), bounds, objectives)


def design(name: str) -> FunctionProblem:
    """One of the constrained problems in `DESIGNS`, with its constraints scaled as in pymoo."""
    _require(name, DESIGNS, "a design problem")
    formula, bounds, objectives = DESIGNS[name]
    return _problem(
        functools.partial(_columns, formula, slice(objectives)),
        bounds,
        objectives,
        functools.partial(_columns, formula, slice(objectives, None)),
    )


def _variables(given: int | None, default: int, least: int) -> int:
    if given is not None:
        check("variables", given, "int", at_least=least)
    return given or default


def _require(which: Any, known: Any, family: str) -> None:
    if which not in known:
        raise ValueError(f"{family} is one of {list(known)}, not {which!r}")


def _problem(f: Formula, bounds: Any, objectives: int, g: Formula | None = None) -> FunctionProblem:
    return FunctionProblem(f, bounds, objectives=objectives, inequalities=g, vectorized=True)


def _columns(formula: Callable[..., list[Floats]], which: slice, x: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.column_stack(formula(*x.T)[which])


def _zdt(number: int, x: Floats) -> Floats:
    first, rest = x[:, 0], x[:, 1:]
    if number == 4:
        g = 1 + (10 + rest**2 - 10 * np.cos(4 * np.pi * rest)).sum(axis=1)
    else:
        g = 1 + 9 * rest.mean(axis=1) ** (0.25 if number == 6 else 1)
    if number == 6:
        first = 1 - np.exp(-4 * first) * np.sin(6 * np.pi * first) ** 6
    h = 1 - (first / g) ** (2 if number in (2, 6) else 0.5)
    if number == 3:
        h -= first / g * np.sin(10 * np.pi * first)
    return np.column_stack((first, g * h))


def _shape(factors: Floats, last_factors: Floats) -> Floats:
    """Objective j is the product of the first m − j factors, and of the next of `last_factors`."""
    ones = np.ones((len(factors), 1))
    return (np.hstack((ones, factors)).cumprod(axis=1) * np.hstack((last_factors, ones)))[:, ::-1]


def _dtlz(number: int, objectives: int, x: Floats) -> Floats:
    position, rest = x[:, : objectives - 1], x[:, objectives - 1 :]
    if number == 7:
        g = 1 + 9 * rest.mean(axis=1)
        waves = (position * (1 + np.sin(3 * np.pi * position))).sum(axis=1)
        return np.column_stack((position, (1 + g) * objectives - waves))
    terms = rest**0.1 if number == 6 else (rest - 0.5) ** 2
    if number in (1, 3):
        terms = 100 * (1 + terms - np.cos(20 * np.pi * (rest - 0.5)))
    g = terms.sum(axis=1, keepdims=True)
    if number == 1:
        return (1 + g) / 2 * _shape(position, 1 - position)
    angles = np.pi / 2 * position ** (100 if number == 4 else 1)
    if number in (5, 6):
        angles[:, 1:] = np.pi / 4 * (1 + 2 * g * position[:, 1:]) / (1 + g)
    return (1 + g) * _shape(np.cos(angles), np.sin(angles))


def _wfg(number: int, objectives: int, positions: int, x: Floats) -> Floats:
    y = _transformed(number, positions, x / (2 * np.arange(1, x.shape[1] + 1)))
    groups = np.split(np.arange(y.shape[1]), np.linspace(0, positions, objectives, dtype=int)[1:])
    if number in (6, 9):
        sums = [_nonseparable(y[:, group]) for group in groups]
    else:
        sums = [
            y[:, at] @ (w := at + 1.0 if number == 1 else at * 0 + 1) / w.sum() for at in groups
        ]
    position, distance = np.column_stack(sums[:-1]).clip(0, 1), sums[-1][:, np.newaxis]
    if number == 3:  # the front is a line
        position[:, 1:] = 0.5 + distance * (position[:, 1:] - 0.5)
    first, angles = position[:, 0], np.pi / 2 * position
    if number <= 2:
        h = _shape(1 - np.cos(angles), 1 - np.sin(angles))
        mixed = 1 - first + np.sin(10 * np.pi * first) / (10 * np.pi)
        h[:, -1] = mixed if number == 1 else 1 - first * np.cos(5 * np.pi * first) ** 2
    else:
        h = (
            _shape(position, 1 - position)
            if number == 3
            else _shape(np.sin(angles), np.cos(angles))
        )
    return distance + 2 * np.arange(1, objectives + 1) * h


def _transformed(number: int, k: int, y: Floats) -> Floats:
    """A WFG problem's biases and shifts. Its first k variables are the position."""
    counts = np.arange(1, y.shape[1])
    if number in (7, 9):  # by the mean of the later variables
        stop, later = k if number == 7 else len(counts), y[:, :0:-1].cumsum(axis=1) / counts
        y[:, :stop] = _biased(y[:, :stop], later[:, ::-1][:, :stop])
    if number == 8:  # by the mean of the earlier ones
        y[:, k:] = _biased(y[:, k:], (y[:, :-1].cumsum(axis=1) / counts)[:, k - 1 :])
    if number == 4:
        return _multimodal(y, 10)
    if number == 5:
        return _deceptive(y)
    if number == 9:
        return np.hstack((_deceptive(y[:, :k]), _multimodal(y[:, k:], 95)))
    rest = abs(y[:, k:] - 0.35) / np.where(y[:, k:] > 0.35, 0.65, 0.35)
    if number == 1:
        flat = np.interp(rest, [0, 0.75, 0.85, 1], [0, 0.8, 0.8, 1])
        return np.hstack((y[:, :k], flat)) ** 0.02
    if number in (2, 3):
        rest = _nonseparable(rest.reshape(len(y), -1, 2))
    return np.hstack((y[:, :k], rest))


def _biased(y: Floats, mean: Floats) -> Floats:
    return y ** np.interp(mean, [0, 0.5, 1], [0.02, 1, 50])


def _deceptive(y: Floats) -> Floats:
    return np.interp(y, [0, 0.349, 0.35, 0.351, 1], [0.05, 1, 0, 1, 0.05])


def _multimodal(y: Floats, hills: float) -> Floats:
    offset = abs(y - 0.35) / np.where(y > 0.35, -1.3, 0.7)
    return (1 + np.cos(122 * np.pi * (0.5 - offset)) + 4 * hills * offset**2) / (hills + 2)


def _nonseparable(y: Floats) -> Floats:
    """Reduces the last axis."""
    size, half = y.shape[-1], (y.shape[-1] + 1) // 2
    gaps = abs(y[..., np.newaxis] - y[..., np.newaxis, :]).sum(axis=(-1, -2))
    return (y.sum(axis=-1) + gaps) / (half * (1 + 2 * size - 2 * half))


# Each design problem gives its objectives and then its constraints g(x) <= 0.


def _welded_beam(weld: Floats, length: Floats, height: Floats, width: Floats) -> list[Floats]:
    """Deb, Pratap and Moitra (2000): cost and deflection."""
    load, reach = 6000, ((weld + height) / 2) ** 2
    radius = np.sqrt(length**2 / 4 + reach)
    inertia = np.sqrt(2) * weld * length * (length**2 / 12 + reach)
    direct, torsion = (
        load / (np.sqrt(2) * weld * length),
        load * (14 + length / 2) * radius / inertia,
    )
    shear = np.sqrt(direct**2 + torsion**2 + direct * torsion * length / radius)
    buckling = 64746.022 * (1 - 0.0282346 * height) * height * width**3
    return [
        1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length),
        2.1952 / (width * height**3),
        shear / 13600 - 1,
        84 * load / (width * height**2) / 30000 - 1,
        (weld - width) / 4.875,
        1 - buckling / load,
    ]


def _two_bar_truss(long_area: Floats, short_area: Floats, drop: Floats) -> list[Floats]:
    """Deb, Pratap and Moitra (2000): volume and stress."""
    long, short = np.hypot(4, drop), np.hypot(1, drop)
    stress = np.maximum(20 * long / long_area, 80 * short / short_area) / drop
    return [long_area * long + short_area * short, stress, stress - 1e5]


def _car_side_impact(*thicknesses: Floats) -> list[Floats]:
    """Jain and Deb (2014): weight, pubic force and the pillar's velocity."""
    a, b, c, d, e, f, g = thicknesses
    force = 4.72 - 0.5 * d - 0.19 * b * c
    pillar, door = 10.58 - 0.674 * a * b - 0.67275 * b, 16.45 - 0.489 * c * g - 0.843 * e * f
    upper = 0.261 - 0.0159 * a * b - 0.06486 * a - 0.019 * b * g + 0.0144 * c * e + 0.0154464 * f
    middle = 0.214 + 0.00817 * e - 0.0587118 * a + 0.03099 * b * f - 0.018 * b * g + 0.030408 * c
    return [
        1.98 + 4.9 * a + 6.67 * b + 6.98 * c + 4.01 * d + 1.78 * e + 0.00001 * f + 2.73 * g,
        force,
        (pillar + door) / 2,
        0.16 - 0.3717 * b * d - 0.0092928 * c,
        upper / 0.32 - 1,
        (middle - 0.00364 * e * f - 0.018 * b**2) / 0.32 - 1,
        (0.74 - 0.61 * b - 0.031296 * c - 0.031872 * g + 0.227 * b**2) / 0.32 - 1,
        (28.98 + 3.818 * c - 4.2 * a * b + 1.27296 * f - 2.68065 * g) / 32 - 1,
        (35.31728 + 2.95 * c - 5.057 * a * b - 3.795 * b - 3.4431 * g) / 32 - 1,
        (46.36 - 9.9 * b - 4.4505 * a) / 32 - 1,
        force / 4 - 1,
        pillar / 9.9 - 1,
        door / 15.7 - 1,
    ]


def _bnh(a: Floats, b: Floats) -> list[Floats]:
    """Binh and Korn (1997)."""
    inside, outside = ((a - 5) ** 2 + b**2) / 25 - 1, 1 - ((a - 8) ** 2 + (b + 3) ** 2) / 7.7
    return [4 * (a**2 + b**2), (a - 5) ** 2 + (b - 5) ** 2, inside, outside]


def _osy(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats, f: Floats) -> list[Floats]:
    """Osyczka and Kundu (1995)."""
    return [
        -25 * (a - 2) ** 2 - (b - 2) ** 2 - (c - 1) ** 2 - (d - 4) ** 2 - (e - 1) ** 2,
        a**2 + b**2 + c**2 + d**2 + e**2 + f**2,
        1 - (a + b) / 2,
        (a + b) / 6 - 1,
        (b - a) / 2 - 1,
        (a - 3 * b) / 2 - 1,
        ((c - 3) ** 2 + d) / 4 - 1,
        1 - ((e - 3) ** 2 + f) / 4,
    ]


def _srn(a: Floats, b: Floats) -> list[Floats]:
    """Srinivas and Deb (1994)."""
    objectives = [2 + (a - 2) ** 2 + (b - 1) ** 2, 9 * a - (b - 1) ** 2]
    return [*objectives, a**2 + b**2 - 225, a - 3 * b + 10]


def _tnk(a: Floats, b: Floats) -> list[Floats]:
    """Tanaka, Watanabe, Furukawa and Tanino (1995)."""
    wavy = 1 + 0.1 * np.cos(16 * np.arctan2(a, b)) - a**2 - b**2
    return [a, b, wavy, 2 * ((a - 0.5) ** 2 + (b - 0.5) ** 2) - 1]


_CAR = [(0.5, 1.5), (0.45, 1.35), (0.5, 1.5), (0.5, 1.5), (0.875, 2.625), (0.4, 1.2), (0.4, 1.2)]
DESIGNS: dict[str, tuple[Callable[..., list[Floats]], Any, int]] = {
    "welded_beam": (_welded_beam, [(0.125, 5), (0.1, 10), (0.1, 10), (0.125, 5)], 2),
    "truss2d": (_two_bar_truss, [(0, 0.01), (0, 0.01), (1, 3)], 2),
    "carside": (_car_side_impact, _CAR, 3),
    "bnh": (_bnh, [(0, 5), (0, 3)], 2),
    "osy": (_osy, [(0, 10), (0, 10), (1, 5), (0, 6), (1, 5), (0, 10)], 2),
    "srn": (_srn, [(-20, 20)] * 2, 2),
    "tnk": (_tnk, [(0, np.pi)] * 2, 2),
}
