"""Counts and polarities by day, gathered into as many equal periods as a chart can show."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import NamedTuple

MOST_PERIODS = 62


class Day(NamedTuple):
    date: date
    size: int
    rated: int
    """How many of them have a polarity."""
    polarity_sum: float


class Period(NamedTuple):
    label: str
    size: int
    polarity: float | None


class _Unit(NamedTuple):
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


def _years(name: str, length: int) -> _Unit:
    return _Unit(name, lambda day: day.year // length, lambda number: str(number * length))


_UNITS = (
    _Unit("day", date.toordinal, lambda number: date.fromordinal(number).isoformat()),
    _Unit(
        "week", lambda day: (day.toordinal() - 1) // 7, lambda number: str(date.min + timedelta(weeks=number))
    ),
    _Unit(
        "month",
        lambda day: day.year * 12 + day.month - 1,
        lambda number: f"{number // 12}-{number % 12 + 1:02}",
    ),
    _years("year", 1),
    _years("decade", 10),
    _years("century", 100),
)


class Timeline:
    """An axis from one day to another, which several charts share."""

    def __init__(self, first: date, last: date) -> None:
        fitting = (unit for unit in _UNITS if unit.number(last) - unit.number(first) < MOST_PERIODS)
        self._unit = next(fitting, _UNITS[-1])
        self._numbers = range(self._unit.number(first), self._unit.number(last) + 1)
        self.unit_name = self._unit.name

    def periods(self, days: Iterable[Day]) -> list[Period]:
        """Return every period of the axis, the empty ones too."""
        members: dict[int, list[Day]] = {number: [] for number in self._numbers}
        for day in days:
            members.get(self._unit.number(day.date), []).append(day)
        return [_period(self._unit.label(number), days) for number, days in members.items()]


def _period(label: str, days: list[Day]) -> Period:
    rated = sum(day.rated for day in days)
    polarity = sum(day.polarity_sum for day in days) / rated if rated else None
    return Period(label, sum(day.size for day in days), polarity)
