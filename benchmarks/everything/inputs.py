"""Generated data of the kinds that trouble clustering code."""

import numpy as np


def blobs(rows, features, k):
    """Overlapping groups of unequal size and width, and each row's group."""
    rng = np.random.default_rng(2027)
    centers, widths = 2 * rng.normal(size=(k, features)), rng.uniform(0.5, 1.5, (k, 1))
    groups = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 5)))
    return centers[groups] + widths[groups] * rng.normal(size=(rows, features)), groups


def kinds(rows):
    """By name, the data and its k. The wide and the finely split sets have fewer rows."""
    rng, plain = np.random.default_rng(2027), blobs(rows, 16, 10)[0]
    return {
        f"{rows:,} × 16": (plain, 10),
        "float32": (plain.astype(np.float32), 10),
        "duplicates": (plain[rng.integers(200, size=rows)], 10),
        "heavy tails": (plain + rng.standard_t(2, plain.shape), 10),
        f"{rows // 20:,} × 768": (blobs(rows // 20, 768, 10)[0], 10),
        f"{rows // 4:,} × 8, k = 200": (blobs(rows // 4, 8, 200)[0], 200),
    }
