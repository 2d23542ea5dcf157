"""The constants of CMA-ES, from table 1 of Hansen's tutorial."""

import functools
import math
from typing import NamedTuple

import numpy as np

from swarmkit import Floats


class Rates(NamedTuple):
    weights: Floats  # by rank; negative for the worse half
    mu_eff: float
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float
    expected_norm: float
    factor_period: int  # generations between factorisations of C


def default_population(size: int) -> int:
    return 4 + int(3 * math.log(size))


@functools.lru_cache(maxsize=64)
def rates_for(n: int, population: int, diagonal: bool) -> Rates:
    raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
    better, worse = raw[raw > 0], raw[raw <= 0]
    mu_eff, mu_eff_worse = (float(part.sum() ** 2 / (part @ part)) for part in (better, worse))

    speed_up = (
        (n + 2) / 3 if diagonal else 1.0
    )  # a diagonal has less to learn (Ros and Hansen 2008)
    c_1 = speed_up * 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, speed_up * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    keeping_definite = (1 - c_1 - c_mu) / (n * c_mu)
    negative_mass = min(1 + c_1 / c_mu, 1 + 2 * mu_eff_worse / (mu_eff + 2), keeping_definite)

    c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    return Rates(
        weights=np.concatenate((better / better.sum(), -negative_mass * worse / worse.sum())),
        mu_eff=mu_eff,
        c_sigma=c_sigma,
        d_sigma=1 + 2 * max(0.0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma,
        c_c=(4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n),
        c_1=c_1,
        c_mu=c_mu,
        expected_norm=math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)),
        factor_period=1 if diagonal else max(1, int(1 / (10 * n * (c_1 + c_mu)))),
    )
