"""What `--by` reports of a run: a row for each group, the most surely hard first."""

from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.learning.groups import BY_CLASS, BY_VERTEX, GroupBy, Grouping, Table, largest_first
from tui_olg.session.exploration import Exploration
from tui_olg.session.groupings import grouping_named, vertex_grouping
from tui_olg.session.readouts.ceiling import guarantee_of


def find_grouping(session: Exploration, wanted: str) -> GroupBy:
    log_columns = () if session.log is None else session.log.columns.names
    return grouping_named(wanted, session.dataset, log_columns)


def group_rows(session: Exploration, wanted: str) -> list[dict[str, Any]]:
    grouping, outcomes = _grouping(session, find_grouping(session, wanted)), session.outcomes()
    errors = grouping.errors(np.arange(len(outcomes)), outcomes.vertex, outcomes.mistake)
    vertices = grouping.vertex_counts(outcomes.vertex)
    guarantee = None if grouping.of_trials else guarantee_of(session)
    parts = grouping.total(guarantee.by_vertex) if guarantee else None
    order: Ints = largest_first(errors.low, errors.trials)
    return [
        {
            "value": grouping.values[place],
            "vertices": int(vertices[place]),
            **errors.of_group(place),
            "guarantee": None if parts is None else float(parts[place]),
        }
        for place in order[vertices[order] > 0].tolist()
    ]


def _grouping(session: Exploration, by: GroupBy) -> Grouping:
    """A class is the trial's own wherever that need not be its vertex's, as in a log."""
    steps, dataset = session.trials, session.dataset
    if by.table is Table.LOG and session.log is not None:
        cells = session.log.values(by.title, steps.row)
        return Grouping(cells.values, cells.codes, of_trials=True)
    if by == BY_CLASS and session.listed is not None:
        labels = steps.labels()
        return Grouping(labels.values, labels.codes, of_trials=True)
    if by == BY_VERTEX:
        return Grouping(session.graph.names, steps.vertex, of_trials=True)
    return vertex_grouping(dataset, session.settings.seed, by)
