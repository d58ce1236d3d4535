"""The groupings that the screen offers, and what each group holds at the present trial."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.regions import number_of
from tui_olg.learning.groups import (
    BY_CLASS,
    BY_DEGREE,
    BY_REGION,
    OUTSIDE,
    GroupBy,
    GroupErrors,
    Grouping,
    Table,
    regions_within,
)
from tui_olg.learning.incidents import Stretch
from tui_olg.tui.state import Filter, Group, State


def log_columns(state: State) -> list[GroupBy]:
    columns = state.timeline.columns
    names = [name for name in columns.names if name != columns.time]
    return [GroupBy(name, Table.LOG) for name in names]


def offered(state: State) -> list[GroupBy]:
    of_vertices = [GroupBy(title, Table.VERTICES) for title in state.scene.vertex_columns]
    return [*log_columns(state), BY_REGION, BY_CLASS, BY_DEGREE, *of_vertices]


def grouping_of(state: State, by: GroupBy) -> Grouping | None:
    """None until the worker has sent it, if it is one that only the worker can make."""
    if by.needs_worker:
        return state.facts.groupings.get(by)
    if by == BY_DEGREE:
        return state.kept("degrees", partial(Grouping.by_degree, state.scene.degrees), state.scene)
    if by.table is Table.LOG:
        return state.timeline.grouping(by.title)
    if state.is_log:  # where a vertex may come with several labels
        return Grouping(state.now.classes.names, state.timeline.outcomes.label, of_trials=True)
    return Grouping(state.now.classes.names, _classes(state))


def _classes(state: State) -> Ints:
    """Each vertex's label or, for one that a labeller has not reached, its prediction."""
    if state.mode.knows_truth:
        return state.labels
    return np.where(state.now.revealed, state.now.labels, state.now.predicted)


def filter_for(group: Group) -> Filter:
    """It keeps the group's vertices and its trials."""

    def members(state: State) -> tuple[Mask, bool]:
        grouping = grouping_of(state, group.by)
        assert grouping is not None  # it was opened from that grouping
        return grouping.holding(group.value), grouping.of_trials

    def vertices(state: State) -> Mask:
        is_member, of_trials = members(state)
        if not of_trials:
            return is_member
        tried = np.zeros_like(state.now.revealed)
        tried[state.log.vertices[is_member[: state.now.trial]]] = True
        return tried

    def trials(state: State) -> Mask:
        is_member, of_trials = members(state)
        return is_member if of_trials else is_member[state.timeline.outcomes.vertex]

    return Filter(group.name, vertices, group=group, test_trials=trials)


def ties(state: State) -> list[tuple[str, int]]:
    """The regions that the open one has edges to, by number, with how many: the most first.

    An edge counts for the largest region that holds its far end and not the open one.
    """
    path, groupings = state.region, state.facts.groupings
    members = np.flatnonzero(groupings[regions_within(path)].places != OUTSIDE)
    far_ends = state.scene.edges_from(members)[:, 1]
    found = []
    for depth, own_place in enumerate(path):
        places = groupings[regions_within(path[:depth])].places[far_ends]
        others = places[(places != OUTSIDE) & (places != own_place)]
        for place, edges in zip(*np.unique(others, return_counts=True), strict=True):
            found.append((number_of((*path[:depth], int(place))), int(edges)))
    return sorted(found, key=lambda tie: -tie[1])


class GroupFigures:
    """A figure for each group, within the groups that are open. Each is worked out if it is read.

    The errors are those of the trials so far or, given a `rise`, of all the trials in it.
    """

    def __init__(self, state: State, grouping: Grouping, rise: Stretch | None) -> None:
        self.state, self.rise = state, rise
        first, last = (rise.first, rise.last) if rise else (1, state.now.trial)
        self._trials: Ints = np.arange(first - 1, last)
        if state.trials_within is not None:
            self._trials = self._trials[state.trials_within[self._trials]]
        self.grouping = self._narrowed(grouping)

    def _narrowed(self, grouping: Grouping) -> Grouping:
        if grouping.of_trials:
            is_counted = np.zeros(len(grouping.places), dtype=bool)
            is_counted[self._trials] = True
            return grouping.only(is_counted)
        within = self.state.vertices_within
        return grouping if within is None else grouping.only(within)

    @cached_property
    def errors(self) -> GroupErrors:
        timeline = self.state.timeline
        return self.grouping.errors(self._trials, timeline.outcomes.vertex, timeline.wrong)

    @cached_property
    def revealed(self) -> Floats:
        return self.grouping.total(self.state.now.revealed)

    @cached_property
    def revealed_share(self) -> Floats:
        return self.revealed / np.maximum(self.grouping.sizes, 1)

    @cached_property
    def _classes(self) -> Ints:
        state = self.state
        return state.timeline.outcomes.label if self.grouping.of_trials else _classes(state)

    def class_counts(self, place: int) -> Ints:
        """The last count is of the members whose class is not known."""
        classes, count = self._classes[self.grouping.members(place)], len(self.state.now.classes)
        return np.bincount(np.where(classes == UNKNOWN, count, classes), minlength=count + 1)

    @cached_property
    def mixture(self) -> Floats:
        """The share of a group's known classes that are not its commonest."""
        shares = np.full(len(self.grouping), np.nan)
        for place in np.flatnonzero(self.grouping.sizes).tolist():
            if (counts := self.class_counts(place)[:-1]).any():
                shares[place] = 1 - counts.max() / counts.sum()
        return shares

    @cached_property
    def guarantee_parts(self) -> Floats | None:
        parts = self.state.parts()
        return None if parts is None else self.grouping.total(parts)

    @cached_property
    def doubt(self) -> Floats | None:
        """The mean chance of a wrong prediction, over the vertices that have no answer."""
        now, found = self.state.now, self.state.facts.assessment
        if found is None:
            return None
        blind_guess = 1 / len(now.classes)
        right = np.where(now.predicted == UNKNOWN, blind_guess, found.probability)
        unanswered = self.grouping.sizes - self.revealed
        wrong = self.grouping.total(np.where(now.revealed, 0, 1 - right))
        return wrong / np.where(unanswered > 0, unanswered, np.nan)

    @cached_property
    def suspects(self) -> Floats | None:
        if (found := self.state.facts.assessment) is None:
            return None
        is_suspect = np.zeros_like(self.state.now.revealed)
        is_suspect[list(found.suspects)] = True
        return self.grouping.total(is_suspect)
