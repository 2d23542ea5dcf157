"""Distances along the surface of the Earth."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity, Embedding
from swarmkit.clustering.minkowski import Distance
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats

EARTH_RADIUS = 6371.0088  # km, the mean radius R₁ of the IUGG


@attrs.frozen
class Haversine(Dissimilarity):
    """The great-circle distance in km, between rows of latitude and longitude in degrees.

    A centre is the geometric median of its places in space, raised to the surface.
    """

    has_centers = True

    def read(self, data: Any) -> Rows:
        rows = super().read(data)
        first = (rows.feature_names or [""])[0]
        if first.lower().startswith(("lon", "lng")):
            raise ValueError(f"haversine takes latitude and then longitude, but {first!r} is first")
        _require_places(rows.coordinates)
        return rows

    def read_new(self, data: Any, as_table: Callable[[Any], Array], centers: Floats) -> Array:
        _require_places(rows := super().read_new(data, as_table, centers))
        return rows

    def between(self, rows: Array, others: Array) -> Floats:
        return _arcs(Distance().between(_points(rows), _points(others)))

    def costs(self, data: Array, labels: Array, centers: Floats) -> Floats:
        return _arcs(np.linalg.norm(_points(data) - _points(centers)[labels], axis=1))

    def centers(self, data: Array, labels: Array, k: int, weights: Floats | None) -> Floats:
        x, y, z = Distance().centers(_points(data), labels, k, weights).T
        latitudes, longitudes = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
        runs_to_360 = data[:, 1].max() > 180
        return np.column_stack((latitudes, longitudes % 360 if runs_to_360 else longitudes))

    def assign(self, data: Array, centers: Floats, threads: int) -> Array:
        return Distance().assign(_points(data), _points(centers), threads)

    def embedding(self, rows: Rows) -> Embedding:
        """Points in space, between which the distance is the chord."""
        return Embedding(_points(rows.values), Distance())


def around(longitudes: Any, middle: float) -> Any:
    """The same longitudes, written within 180° of another."""
    return longitudes - 360 * np.round((longitudes - middle) / 360)


def middle_longitude(longitudes: Floats) -> float:
    """Their circular mean. NaN is a gap."""
    return float(np.angle(np.nansum(np.exp(1j * np.radians(longitudes))), deg=True))


def _points(places: Array) -> Floats:
    """Each place on the sphere of radius 1."""
    latitudes, longitudes = np.radians(places, dtype=np.float64).T
    across = np.cos(latitudes)
    return np.column_stack(
        (across * np.cos(longitudes), across * np.sin(longitudes), np.sin(latitudes))
    )


def _arcs(chords: Floats) -> Floats:
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / 2, 1))


def _require_places(rows: Array) -> None:
    if rows.shape[1] != 2:
        raise ValueError(f"haversine takes 2 columns, latitude and longitude, not {rows.shape[1]}")
    for column, name, limit in (0, "latitude", 90), (1, "longitude", 360):
        if abs(rows[row := abs(rows[:, column]).argmax(), column]) > limit:
            raise ValueError(
                f"row {row} (counting from 0) has the {name} {rows[row, column]:g}, beyond "
                f"±{limit}; haversine takes latitude and then longitude, in degrees"
            )
