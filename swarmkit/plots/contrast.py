"""What sets each cluster apart."""

import numpy as np

from swarmkit.core.arrays import Floats, Integers

NOTABLE = 0.5  # standard deviations


def contrasts(rows: Floats, centers: Floats) -> Floats:
    """How far each centre lies from the mean of the rows, in standard deviations, by feature."""
    low, span = rows.min(axis=0), np.ptp(rows, axis=0)
    varies = span > 0
    unit = np.where(varies, span, 1.0)  # so that no square overflows
    rows, centers = (rows - low) / unit, (centers - low) / unit
    return varies * (centers - rows.mean(axis=0)) / np.where(varies, rows.std(axis=0), 1.0)


def telling_features(contrast: Floats, sizes: Integers, count: int) -> Integers:
    """The features that differ most between the clusters, the most different first."""
    return np.argsort(-(sizes @ contrast**2), kind="stable")[:count]


def traits(contrast: Floats, features: list[str], count: int = 3) -> str:
    """One cluster in words: `high income, low age`."""
    strongest = np.argsort(-abs(contrast), kind="stable")[:count]
    notable = [at for at in strongest if abs(contrast[at]) >= NOTABLE]
    words = [f"{'high' if contrast[at] > 0 else 'low'} {features[at]}" for at in notable]
    return ", ".join(words) or "near the average"
