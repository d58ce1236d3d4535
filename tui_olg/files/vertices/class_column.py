"""Telling which column holds the classes, and what to advise where that fails."""

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted
from tui_olg.files.advice import Misreading, Way
from tui_olg.files.options import join_list
from tui_olg.files.tables.cells import counts_rows, holds_fractions
from tui_olg.files.tables.headings import kind_of
from tui_olg.files.vertices.columns import CLASS_NAMES, MOST_COLUMNS, VertexTable


def class_column(found: VertexTable, advice: str, option: str | None = None) -> int | None:
    """The column of classes. If several could be, stop and offer `option`, or else `advice`."""
    table, keys = found.table, found.table.keys
    if found.is_export:
        return keys.index("label")
    has_row_numbers = table.header is not None and not keys[0]
    others = [at for at in table.filled() if at != found.position and (at or not has_row_numbers)]
    if len(others) <= 1:
        return others[0] if others else None

    usual = [at for at in others if keys[at] in CLASS_NAMES and _repeats(found, at)]
    if len(usual) == 1:
        return usual[0]
    choices = ", ".join(
        f"{table.describe(at)} ({counted(_distinct(found, at), 'value')})" for at in others[:12]
    )
    cause = table.error(f"several columns could hold the class: {choices}")
    if option is None:
        raise InputError(f"{cause}\n{advice}")
    raise Misreading(cause, likeliest_ways(found, option), advice)


def likeliest_ways(
    found: VertexTable, option: str, besides: tuple[int, int] | None = None
) -> list[Way]:
    """The column that names the most vertices, with the one most like classes, if those exist."""
    table, keys = found.table, found.table.keys
    filled = table.filled()
    # Row numbers pass for vertices, so the unnamed column that holds them is never offered.
    named = [at for at in filled[:MOST_COLUMNS] if keys[at] or not table.header]

    def merit(at: int) -> tuple[int, bool]:
        return found.matches(at), not (table.header is None and counts_rows(table.columns[at]))

    vertices = max(named, key=merit, default=found.position)
    if merit(vertices) <= merit(found.position) or found.matches(vertices) <= len(table) / 10:
        vertices = found.position
    fit = [
        at
        for at in {*filled[:MOST_COLUMNS], filled[-1]} - {vertices}
        if _repeats(found, at) and not holds_fractions(table.columns[at])
    ]

    def unlikeness(at: int) -> tuple[bool, bool, bool, int, int]:
        distinct = _distinct(found, at)
        is_other = kind_of(table.title(at)) is not None or "pred" in keys[at]
        return distinct < 2, keys[at] not in CLASS_NAMES, is_other, distinct, at

    if not fit or (besides and besides[0] == vertices):
        return []
    classes = besides[1] if besides and besides[1] in fit else min(fit, key=unlikeness)
    return [Way({option: join_list(map(table.title, (vertices, classes)))})]


def _distinct(found: VertexTable, position: int) -> int:
    return len(set(found.table.names(position)))


def _repeats(found: VertexTable, position: int) -> bool:
    """An id is no class, nor is Gephi's Label, which is a title: nearly every row has its own."""
    return _distinct(found, position) <= max(2, 0.8 * len(found.table))
