"""The ways to group a session's vertices, for `--by` and for the screen."""

from collections.abc import Sequence
from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted, shortened
from tui_olg.files.tables.column import heading_key
from tui_olg.graph.regions import RegionPath
from tui_olg.learning.groups import (
    BY_CLASS,
    BY_DEGREE,
    BY_REGION,
    BY_VERTEX,
    GroupBy,
    Grouping,
    Table,
)
from tui_olg.session.dataset import Dataset

LONGEST_TITLE = 40
OWN_GROUPINGS = {
    "region": BY_REGION,
    "class": BY_CLASS,
    "label": BY_CLASS,
    "degree": BY_DEGREE,
    "vertex": BY_VERTEX,
}


def grouping_named(wanted: str, dataset: Dataset, log_columns: Sequence[str] = ()) -> GroupBy:
    """The one that `--by` means. A user's column wins over olg's own grouping of that name."""
    vertex_columns = dataset.rows.column_titles if dataset.rows else ()
    columns = [GroupBy(title, Table.LOG) for title in log_columns]
    columns += [GroupBy(title, Table.VERTICES) for title in vertex_columns]
    exact = [by for by in columns if by.title == wanted]
    alike = [by for by in columns if heading_key(by.title) == heading_key(wanted)]
    if exact or alike:
        return (exact or alike)[0]
    if heading_key(wanted) in OWN_GROUPINGS:
        return OWN_GROUPINGS[heading_key(wanted)]
    there = listed(dict.fromkeys([*(by.title for by in columns), *OWN_GROUPINGS]), 20)
    raise InputError(Flag("by"), f": there is no column {quoted(wanted)}; choose among {there}")


def vertex_grouping(dataset: Dataset, seed: int, by: GroupBy) -> Grouping:
    names = dataset.graph.names
    if by.is_region:
        return region_grouping(dataset, seed, by.within)
    if by == BY_DEGREE:
        return Grouping.by_degree(dataset.graph.degrees)
    if by == BY_CLASS:
        return Grouping.by_text(list(map(dataset.edited_labels.get, names)))
    if by == BY_VERTEX:
        return Grouping.by_text(names)
    assert dataset.rows is not None
    return Grouping.by_text(dataset.rows.column(by.title, names))


def region_grouping(dataset: Dataset, seed: int, path: RegionPath = ()) -> Grouping:
    """The regions within the one at `path`."""
    regions = dataset.regions(seed).within(path)
    names = regions.names(partial(_titles, dataset))
    return Grouping.by_region(regions, names, len(dataset.graph))


def _titles(dataset: Dataset, vertices: list[int]) -> list[str]:
    """What `--vertices` says of each, or else its name."""
    names = [dataset.graph.names[vertex] for vertex in vertices]
    if dataset.rows is None:
        return names
    texts = dataset.rows.titles(names) or dataset.rows.texts(names)
    return [shortened(text, LONGEST_TITLE) or name for text, name in zip(texts, names, strict=True)]
