"""Sorting vertices or trials into groups, and telling which groups are hard."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import figure
from tui_olg.graph.names import sorted_names
from tui_olg.graph.regions import RegionPath, Regions
from tui_olg.learning.accuracy import wilson_interval

OUTSIDE = -1  # in no group


class Table(Enum):
    """Where a column to group by is from."""

    OWN = auto()  # olg's own groupings, which are no column
    VERTICES = auto()
    LOG = auto()


class GroupBy(NamedTuple):
    """What to group by. Regions are those `within` another, or within the whole graph."""

    title: str
    table: Table = Table.OWN
    within: RegionPath = ()

    @property
    def is_region(self) -> bool:
        return self._replace(within=()) == BY_REGION

    @property
    def needs_worker(self) -> bool:
        """Whether the screen lacks what it takes to make this grouping."""
        return self.is_region or self.table is Table.VERTICES


BY_REGION, BY_CLASS, BY_DEGREE, BY_VERTEX = map(GroupBy, ("region", "class", "degree", "vertex"))


def regions_within(path: RegionPath) -> GroupBy:
    return BY_REGION._replace(within=path)


@dataclass(frozen=True, eq=False)
class Grouping:
    """`places` has each vertex's group, as a place in `values`, or else OUTSIDE.

    A log's column groups trials, since a vertex may come with several values. Then `places` has
    each trial's group.
    """

    values: Sequence[str]
    places: Ints
    of_trials: bool = False

    @classmethod
    def by_text(cls, texts: Sequence[str | None]) -> Grouping:
        """Each vertex's text. One with None is outside."""
        values = sorted_names(text for text in texts if text is not None)
        place_of = {None: OUTSIDE} | {value: place for place, value in enumerate(values)}
        return cls(values, np.array([place_of[text] for text in texts], dtype=np.intp))

    @classmethod
    def by_region(cls, regions: Regions, names: Sequence[str], size: int) -> Grouping:
        places = np.full(size, OUTSIDE, dtype=np.int32)
        places[regions.members] = regions.places
        return cls(names, places)

    @classmethod
    def by_degree(cls, degrees: Floats) -> Grouping:
        """In bands that double."""
        _, exponents = np.frexp(degrees)
        floors = np.where(degrees > 0, np.ldexp(0.5, exponents), 0)
        floors, places = np.unique(floors, return_inverse=True)
        are_whole = bool((degrees == np.round(degrees)).all())
        return cls([_band(floor, are_whole) for floor in floors.tolist()], places)

    def __len__(self) -> int:
        return len(self.values)

    def place_of(self, value: str) -> int | None:
        return self.values.index(value) if value in self.values else None

    def holding(self, value: str) -> Mask:
        """Which vertices, or trials, are in the group of this value."""
        place = self.place_of(value)
        return np.zeros(len(self.places), bool) if place is None else np.equal(self.places, place)

    def only(self, kept: Mask) -> Grouping:
        """With every other vertex, or trial, outside."""
        return Grouping(self.values, np.where(kept, self.places, OUTSIDE), self.of_trials)

    @cached_property
    def sizes(self) -> Ints:
        return self._count(self.places)

    def total(self, amounts: Floats | Mask) -> Floats:
        """Each group's sum of its members' amounts."""
        return np.bincount(self.places + 1, amounts, minlength=len(self) + 1)[1:].astype(float)

    def members(self, place: int) -> Ints:
        order, starts = self._by_group
        return order[starts[place] : starts[place + 1]]

    @cached_property
    def _by_group(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.places, kind="stable")
        return order, np.searchsorted(self.places[order], np.arange(len(self) + 1))

    def errors(self, trials: Ints, vertices: Ints, wrong: Mask) -> GroupErrors:
        """Over these trials, by place. `vertices` and `wrong` are for all the trials."""
        places = self.places[trials if self.of_trials else vertices[trials]]
        return GroupErrors.of(self._count(places), self._count(places[wrong[trials]]))

    def vertex_counts(self, vertices: Ints) -> Ints:
        """How many vertices each group has, or how many its trials were on."""
        if not self.of_trials:
            return self.sizes
        span = int(vertices.max(initial=0)) + 1
        pairs = np.unique(self.places.astype(np.int64) * span + vertices)
        return self._count(pairs // span)

    def _count(self, places: Ints) -> Ints:
        return np.bincount(places + 1, minlength=len(self) + 1)[1:]


def _band(floor: float, is_whole: bool) -> str:
    if not floor or (is_whole and floor == 1):
        return figure(floor)
    if is_whole:
        return f"{figure(floor, 9)} to {figure(2 * floor - 1, 9)}"
    return f"{figure(floor)} to under {figure(2 * floor)}"


class GroupErrors(NamedTuple):
    """Each group's share of mistakes, with its 95% interval. They are NaN if it had no trial."""

    trials: Ints
    mistakes: Ints
    share: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, trials: Ints, mistakes: Ints) -> GroupErrors:
        tried = np.where(trials > 0, trials, np.nan)
        return cls(trials, mistakes, mistakes / tried, *wilson_interval(mistakes, tried))

    def of_group(self, place: int) -> dict[str, float | None]:
        """Under the keys that the JSON has for them."""
        counts = {"trials": int(self.trials[place]), "mistakes": int(self.mistakes[place])}
        shares = {"error": self.share[place], "low": self.low[place], "high": self.high[place]}
        return counts | {
            key: None if np.isnan(each) else float(each) for key, each in shares.items()
        }


def largest_first(values: Floats, sizes: Ints) -> Ints:
    """The groups in order of these values, and then of size. Those with no value come last.

    By the low end of the error's interval, the most surely hard come first, and no tiny group does.
    """
    return np.lexsort((-sizes, -np.round(values, 12)))
