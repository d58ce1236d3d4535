"""What `olg run` says of a log: when the error rate changed, and the mistakes by a column."""

from itertools import pairwise
from typing import Any

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.files.column import heading_key
from tui_olg.files.log_columns import LogColumns
from tui_olg.learning.incidents import ValueGroup, by_value, stretches
from tui_olg.session.exploration import Exploration


def mistake_flags(session: Exploration) -> Mask:
    return np.array([outcome.mistake for outcome in session.outcomes()], dtype=bool)


def column_for(session: Exploration, wanted: str) -> str:
    """The one that `--by` means. The vertex and the label count as columns."""
    names = [*(session.columns.names if session.columns else ()), "vertex", "label"]
    alike = (name for name in names if heading_key(name) == heading_key(wanted))
    if found := wanted if wanted in names else next(alike, None):
        return found
    there = listed(dict.fromkeys(names), 20)
    raise InputError(Flag("by"), f": there is no column {quoted(wanted)}; they are {there}")


def groups(session: Exploration, wanted: str) -> list[ValueGroup]:
    name, columns = column_for(session, wanted), session.columns or LogColumns()
    steps = session.steps[session.given : session.position]
    if name in columns.names:
        values = [columns.value(step.cells, name) for step in steps]
    else:
        names = session.graph.names
        values = [step.label if name == "label" else names[step.vertex] for step in steps]
    return by_value(values, mistake_flags(session))


def with_columns(session: Exploration, table: list[list[object]]) -> list[list[object]]:
    """A table of the trials, with the log's columns after its own."""
    names = session.columns.names if session.columns else ()
    headings = tuple(f"log_{name}" if name in table[0] else name for name in names)
    steps = session.steps[session.given : session.position]
    cells = [headings, *(step.cells or ("",) * len(names) for step in steps)]
    return [[*row, *more] for row, more in zip(table, cells, strict=True)]


def log_json(session: Exploration, by: str | None) -> dict[str, Any]:
    changes = [
        {"trial": later.first, "before": one.rate, "after": later.rate}
        for one, later in pairwise(stretches(mistake_flags(session)))
    ]
    grouped = {"groups": [group._asdict() for group in groups(session, by)]} if by else {}
    return {"changes": changes, **grouped}
