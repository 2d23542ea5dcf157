"""Eleven constrained test problems with known optima.

The g names are those of CEC 2006 (Liang et al.). Each formula unpacks its variables from the first
axis, so it takes one point or, transposed, a whole batch.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from swarmkit import Floats, FunctionProblem

Limits = tuple[Floats, ...]  # each at most 0, or for an equality 0


class Design(NamedTuple):
    objective: Callable[[Any], Any]
    constraints: Callable[[Any], Any]
    bounds: Sequence[tuple[float, float]]
    optimum: float
    equality: bool = False
    integrality: list[bool] | None = None

    @property
    def goal(self) -> float:
        """The optimum to 1e-4, which is relative where it exceeds 1."""
        return self.optimum + 1e-4 * max(1.0, abs(self.optimum))

    def problem(self) -> FunctionProblem:
        keywords = self.keywords()
        problem = FunctionProblem(keywords.pop("f"), **keywords)
        problem.optimum, problem.tolerance = self.optimum, self.goal - self.optimum
        return problem

    def keywords(self, wrap: Callable[[Any], Any] = lambda function: function) -> dict[str, Any]:
        """The arguments of `minimize`, with each function passed through `wrap`."""
        kind = "equalities" if self.equality else "inequalities"
        functions = {"f": wrap(self.objective), kind: wrap(self.constraints)}
        return functions | {"bounds": self.bounds, "integrality": self.integrality}


def g01(x: Floats) -> Floats:
    a, b, c, d = x[0], x[1], x[2], x[3]
    rest = x[4] + x[5] + x[6] + x[7] + x[8] + x[9] + x[10] + x[11] + x[12]
    return 5 * (a - a**2 + b - b**2 + c - c**2 + d - d**2) - rest


def g01_limits(x: Floats) -> Limits:
    x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, _ = x
    return (
        2 * x1 + 2 * x2 + x10 + x11 - 10,
        2 * x1 + 2 * x3 + x10 + x12 - 10,
        2 * x2 + 2 * x3 + x11 + x12 - 10,
        x10 - 8 * x1,
        x11 - 8 * x2,
        x12 - 8 * x3,
        x10 - 2 * x4 - x5,
        x11 - 2 * x6 - x7,
        x12 - 2 * x8 - x9,
    )


def g04(x: Floats) -> Floats:
    x1, _, x3, _, x5 = x
    return 5.3578547 * x3**2 + 0.8356891 * x1 * x5 + 37.293239 * x1 - 40792.141


def g04_limits(x: Floats) -> Limits:
    x1, x2, x3, x4, x5 = x
    a = 85.334407 + 0.0056858 * x2 * x5 + 0.0006262 * x1 * x4 - 0.0022053 * x3 * x5
    b = 80.51249 + 0.0071317 * x2 * x5 + 0.0029955 * x1 * x2 + 0.0021813 * x3**2
    c = 9.300961 + 0.0047026 * x3 * x5 + 0.0012547 * x1 * x3 + 0.0019085 * x3 * x4
    return -a, a - 92, 90 - b, b - 110, 20 - c, c - 25


def g06(x: Floats) -> Floats:
    return (x[0] - 10) ** 3 + (x[1] - 20) ** 3


def g06_limits(x: Floats) -> Limits:
    x1, x2 = x
    return 100 - (x1 - 5) ** 2 - (x2 - 5) ** 2, (x1 - 6) ** 2 + (x2 - 5) ** 2 - 82.81


def g07(x: Floats) -> Floats:
    x1, x2, x3, x4, x5, x6, x7, x8, x9, x10 = x
    first = x1**2 + x2**2 + x1 * x2 - 14 * x1 - 16 * x2 + (x3 - 10) ** 2 + 4 * (x4 - 5) ** 2
    second = (x5 - 3) ** 2 + 2 * (x6 - 1) ** 2 + 5 * x7**2 + 7 * (x8 - 11) ** 2
    return first + second + 2 * (x9 - 10) ** 2 + (x10 - 7) ** 2 + 45


def g07_limits(x: Floats) -> Limits:
    x1, x2, x3, x4, x5, x6, x7, x8, x9, x10 = x
    return (
        4 * x1 + 5 * x2 - 3 * x7 + 9 * x8 - 105,
        10 * x1 - 8 * x2 - 17 * x7 + 2 * x8,
        -8 * x1 + 2 * x2 + 5 * x9 - 2 * x10 - 12,
        3 * (x1 - 2) ** 2 + 4 * (x2 - 3) ** 2 + 2 * x3**2 - 7 * x4 - 120,
        5 * x1**2 + 8 * x2 + (x3 - 6) ** 2 - 2 * x4 - 40,
        x1**2 + 2 * (x2 - 2) ** 2 - 2 * x1 * x2 + 14 * x5 - 6 * x6,
        0.5 * (x1 - 8) ** 2 + 2 * (x2 - 4) ** 2 + 3 * x5**2 - x6 - 30,
        -3 * x1 + 6 * x2 + 12 * (x9 - 8) ** 2 - 7 * x10,
    )


def g08(x: Floats) -> Floats:
    x1, x2 = x
    return -(np.sin(2 * np.pi * x1) ** 3) * np.sin(2 * np.pi * x2) / (x1**3 * (x1 + x2))


def g08_limits(x: Floats) -> Limits:
    x1, x2 = x
    return x1**2 - x2 + 1, 1 - x1 + (x2 - 4) ** 2


def g09(x: Floats) -> Floats:
    x1, x2, x3, x4, x5, x6, x7 = x
    first = (x1 - 10) ** 2 + 5 * (x2 - 12) ** 2 + x3**4 + 3 * (x4 - 11) ** 2 + 10 * x5**6
    return first + 7 * x6**2 + x7**4 - 4 * x6 * x7 - 10 * x6 - 8 * x7


def g09_limits(x: Floats) -> Limits:
    x1, x2, x3, x4, x5, x6, x7 = x
    return (
        2 * x1**2 + 3 * x2**4 + x3 + 4 * x4**2 + 5 * x5 - 127,
        7 * x1 + 3 * x2 + 10 * x3**2 + x4 - x5 - 282,
        23 * x1 + x2**2 + 6 * x6**2 - 8 * x7 - 196,
        4 * x1**2 + x2**2 - 3 * x1 * x2 + 2 * x3**2 + 5 * x6 - 11 * x7,
    )


def g11(x: Floats) -> Floats:
    return x[0] ** 2 + (x[1] - 1) ** 2


def g11_curve(x: Floats) -> Limits:
    return (x[1] - x[0] ** 2,)


def g24(x: Floats) -> Floats:
    return -x[0] - x[1]


def g24_limits(x: Floats) -> Limits:
    x1, x2 = x
    return (
        -2 * x1**4 + 8 * x1**3 - 8 * x1**2 + x2 - 2,
        -4 * x1**4 + 32 * x1**3 - 88 * x1**2 + 96 * x1 + x2 - 36,
    )


def beam(x: Floats) -> Floats:
    weld, length, height, width = x
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)


def beam_limits(x: Floats) -> Limits:
    weld, length, height, width = x
    radius = np.sqrt(length**2 / 4 + (weld + height) ** 2 / 4)
    moment = 2 * 2**0.5 * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, torsion = 6000 / (2**0.5 * weld * length), 6000 * (14 + length / 2) * radius / moment
    buckling = 4.013 * 30e6 * (height * width**3 / 6) / 196 * (1 - height / 28 * 0.625**0.5)
    return (
        np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2) - 13600,
        504000 / (width * height**2) - 30000,
        weld - width,
        0.10471 * weld**2 + 0.04811 * height * width * (14 + length) - 5,
        0.125 - weld,
        2.1952 / (height**3 * width) - 0.25,
        6000 - buckling,
    )


def vessel(x: Floats) -> Floats:
    shell, head, radius, length = x[0] / 16, x[1] / 16, x[2], x[3]  # plates come in sixteenths
    plates = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return plates + 3.1661 * shell**2 * length + 19.84 * shell**2 * radius


def vessel_limits(x: Floats) -> Limits:
    shell, head, radius, length = x[0] / 16, x[1] / 16, x[2], x[3]
    volume = np.pi * radius**2 * length + 4 / 3 * np.pi * radius**3
    return 0.0193 * radius - shell, 0.00954 * radius - head, 1296000 - volume, length - 240


def spring(x: Floats) -> Floats:
    wire, coil, turns = x
    return (turns + 2) * coil * wire**2


def spring_limits(x: Floats) -> Limits:
    wire, coil, turns = x
    shear = (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4) + 1e-300)
    return (
        1 - coil**3 * turns / (71785 * wire**4),
        shear + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    )


DESIGNS = {
    "g01": Design(g01, g01_limits, [(0, 1)] * 9 + [(0, 100)] * 3 + [(0, 1)], -15),
    "g04": Design(g04, g04_limits, [(78, 102), (33, 45)] + [(27, 45)] * 3, -30665.5386718),
    "g06": Design(g06, g06_limits, [(13, 100), (0, 100)], -6961.8138756),
    "g07": Design(g07, g07_limits, [(-10, 10)] * 10, 24.3062091),
    "g08": Design(g08, g08_limits, [(1e-5, 10)] * 2, -0.0958250414),
    "g09": Design(g09, g09_limits, [(-10, 10)] * 7, 680.6300574),
    "g11": Design(g11, g11_curve, [(-1, 1)] * 2, 0.7499, equality=True),
    "g24": Design(g24, g24_limits, [(0, 3), (0, 4)], -5.5080133),
    "welded beam": Design(beam, beam_limits, [(0.1, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 1.7248523),
    "pressure vessel": Design(
        vessel,
        vessel_limits,
        [(1, 99)] * 2 + [(10, 200)] * 2,
        6059.714335,
        integrality=[True, True, False, False],
    ),
    "spring": Design(spring, spring_limits, [(0.05, 2), (0.25, 1.3), (2, 15)], 0.012665233),
}
