"""Generated clusterings of many kinds, new for each seed. Class 0 is noise, and is not scored."""

import numpy as np
from scipy.stats import special_ortho_group
from sklearn.datasets import make_circles, make_moons


def stacked(parts):
    return np.vstack(parts), np.repeat(1 + np.arange(len(parts)), [len(part) for part in parts])


def between(rng, low, high):
    """A whole number that is uniform on a log scale."""
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))


def turned(rng, rows):
    return rows @ special_ortho_group.rvs(rows.shape[1], random_state=rng)


def packed(rng, radii, features):
    """The centres of balls that each touch an earlier one, and overlap none."""
    centers = np.zeros((1, features))
    while (count := len(centers)) < len(radii):
        way, other = rng.normal(size=features), rng.integers(count)
        center = centers[other] + way / np.linalg.norm(way) * (radii[other] + radii[count])
        if (np.linalg.norm(centers - center, axis=1) > 0.99 * (radii[:count] + radii[count])).all():
            centers = np.vstack([centers, center])
    return centers


def mixture(rng, features=2, apart=(3.5, 7), widths=1, sizes=1, stretch=1, most=16, draw=None):
    """Blobs some deviations apart, whose widths, sizes and axes differ by up to these factors."""
    k, size = between(rng, 2, most), between(rng, 40, 300)
    deviations = widths ** rng.uniform(size=k)
    parts = []
    centers = packed(rng, deviations * rng.uniform(*apart) / 2, features)
    for center, deviation in zip(centers, deviations, strict=True):
        rows = (draw or rng.normal)(size=(int(size * sizes ** rng.uniform()), features))
        axes = stretch ** -rng.uniform(size=features)
        parts.append(center + deviation * turned(rng, rows * axes / axes.max()))
    return stacked(parts)


def moons(rng):
    rows, classes = make_moons(
        between(rng, 150, 2000), noise=rng.uniform(0.03, 0.12), random_state=rng.integers(2**31)
    )
    return rows, classes + 1


def rings(rng):
    rows, classes = make_circles(
        between(rng, 200, 3000),
        noise=rng.uniform(0.02, 0.08),
        factor=rng.uniform(0.1, 0.55),
        random_state=rng.integers(2**31),
    )
    return rows, classes + 1


def spirals(rng):
    arms, count, noise = rng.integers(2, 4), between(rng, 200, 1000), rng.uniform(0.03, 0.2)
    turns = 3 * np.pi * np.sqrt(rng.uniform(0.05, 1, (arms, count)))
    places = turns * np.exp(1j * (turns + 2 * np.pi * np.arange(arms)[:, None] / arms))
    return stacked([rng.normal(np.column_stack([z.real, z.imag]), noise) for z in places])


def bars(rng):
    count, length, gap = between(rng, 60, 600), rng.uniform(10, 40), rng.uniform(5, 9)
    return stacked(
        [
            np.column_stack([rng.uniform(0, length, count), rng.normal(gap * bar, 1, count)])
            for bar in range(rng.integers(2, 6))
        ]
    )


def patches(rng):
    """Evenly filled discs, rings and rectangles with gaps between them."""
    radii, parts = rng.uniform(1, 2.5, rng.integers(2, 8)), []
    density = between(rng, 15, 120)
    for center, radius in zip(packed(rng, radii + rng.uniform(0.1, 0.4), 2), radii, strict=True):
        rows = rng.uniform(-1, 1, (int(4 * radius**2 * density * rng.uniform(1, 2)), 2))
        norms = np.linalg.norm(rows, axis=1)
        inside = [norms < 1, abs(norms - 0.8) < 0.2, (abs(rows) < [0.85, 0.5]).all(axis=1)]
        parts.append(center + radius * turned(rng, rows[inside[rng.integers(3)]]))
    return stacked(parts)


def many(rng):
    """Dozens of small blobs, in few features or many."""
    features, k = between(rng, 2, 24), between(rng, 25, 120)
    centers = packed(rng, rng.uniform(0.8, 1.2, k) * rng.uniform(2.5, 6), features)
    size = between(rng, 12, 50)
    return stacked([center + rng.normal(size=(size, features)) for center in centers])


def noisy(rng):
    rows, classes = [mixture, patches, moons, bars][rng.integers(4)](rng)
    count = int(len(rows) * rng.uniform(0.05, 0.25))
    noise = rng.uniform(rows.min(axis=0), rows.max(axis=0), (count, 2))
    return np.vstack([rows, noise]), np.append(classes, np.zeros(count, int))


def embedded(rng, rows):
    """The rows, turned among more features that hold only slight noise."""
    noise = rng.normal(0, 0.003 * rows.std(axis=0).min(), (len(rows), between(rng, 2, 30)))
    return turned(rng, np.hstack([rows, noise]))


def single(rng):
    """One blob, box or skewed heap."""
    draw = rng.choice([rng.normal, rng.uniform, rng.normal, rng.uniform, rng.gumbel, rng.laplace])
    rows = draw(size=(between(rng, 60, 4000), rng.choice([1, 2, 2, 2, 3, 5, 10, 30])))
    return stacked([rows * rng.choice([1, 3]) ** rng.uniform(size=rows.shape[1])])


KINDS = {
    "moons": moons,
    "rings": rings,
    "spirals": spirals,
    "bars": bars,
    "patches": patches,
    "with noise": noisy,
    "round blobs": mixture,
    "overlapping": lambda rng: mixture(rng, apart=(2.5, 3.5), sizes=2),
    "stretched": lambda rng: mixture(rng, apart=(2, 5), stretch=8, most=8),
    "unequal": lambda rng: mixture(rng, widths=5, sizes=6, most=8),
    "heavy tails": lambda rng: mixture(
        rng, between(rng, 2, 16), (5, 9), most=8, draw=lambda size: rng.standard_t(3, size)
    ),
    "skewed": lambda rng: mixture(rng, between(rng, 2, 16), (5, 9), 2, 3, 2, 8, rng.gumbel),
    "3 to 64 features": lambda rng: mixture(rng, between(rng, 3, 64), (4, 8), 1.5, 3, 3, 12),
    "many": many,
    "one cluster": single,
}
