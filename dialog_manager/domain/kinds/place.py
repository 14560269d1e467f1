"""A point on the Earth, as `latitude,longitude` in degrees."""

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.cells import tidy
from dialog_manager.domain.kinds.protocol import Parsed

if TYPE_CHECKING:
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column

Point = tuple[float, float]
_EARTH_RADIUS = 6_371_008.8  # metres, on average
_DEGREES = re.compile(r"[-+]?\d+(?:\.\d+)?")
_COMMA_DEGREES = re.compile(r"-?\d{1,3},\d+")


def point(text: str, longitude_first: bool = False) -> Point | None:
    """Well-known text, `POINT (x y)`, has the longitude first, and so may a pair that names its parts."""
    numbers = [float(number) for number in _DEGREES.findall(text[:200])]
    if len(numbers) != 2:
        return None
    swapped = longitude_first or re.match(r"\W*(?:point|lo?ng?)", text.lower())
    latitude, longitude = numbers[::-1] if swapped else numbers
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None


def as_value(place: Point) -> str:
    return ",".join(f"{degrees:.6f}".rstrip("0").rstrip(".") for degrees in place)


def distances(column: "Column", origin: Point) -> NDArray[np.float64]:
    """[venue]: metres along the great circle; infinite where the cell is empty."""
    # The haversine formula. The library of that name would compile it at the first call, for over a second.
    points = np.radians(np.array([value.split(",") for value in column.values], np.float64).reshape(-1, 2))
    north, east = (np.sin((points - np.radians(origin)) / 2) ** 2).T
    haversines = north + east * np.cos(points[:, 0]) * np.cos(np.radians(origin[0]))
    metres = 2 * _EARTH_RADIUS * np.arcsin(np.sqrt(haversines.clip(max=1)))
    return np.append(metres, np.inf)[column.firsts(np.arange(len(column.starts) - 1, dtype=np.int32))]


class Place(Parsed):
    title = "place"
    expected = "a latitude and a longitude, such as 52.2053, 0.1218"

    def __init__(self, reader: "Reader") -> None:
        super().__init__(reader)
        self._geojson = (reader.slot.column or "").endswith("geometry.coordinates")

    def read(self, text: str) -> list[str]:
        """A list of two numbers is one value. Both at zero stand for a place that was never looked up."""
        if (found := point(text, self._geojson)) is None and not self._reader.is_empty(tidy(text)):
            self._reader.unreadable[text] = None
        return [as_value(found)] if found and any(found) else []

    @staticmethod
    def canonical(text: str) -> str | None:
        return (found := point(text)) and as_value(found)

    @staticmethod
    def joined(first: str, second: str) -> str:
        halves = (
            half.replace(",", ".") if _COMMA_DEGREES.fullmatch(half) else half for half in (first, second)
        )
        return " ".join(halves)
