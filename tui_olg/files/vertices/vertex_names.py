"""Which of a graph's vertices the cells of a table name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import is_integer
from tui_olg.files.tables.column import (
    LOG_COLUMNS,
    PREDICTION_COLUMNS,
    TableColumn,
)
from tui_olg.files.tables.formulas import unguard
from tui_olg.files.tables.spelling import folded, plain_numbers
from tui_olg.files.tables.table import Table


@dataclass(frozen=True)
class VertexNames:
    """What a table may call a graph's vertices: their `names`, or the `ids` in the graph's file."""

    names: Collection[str]
    ids: Mapping[str, str] = field(default_factory=dict)
    exact: bool = False
    merged: bool = False

    @classmethod
    def of(cls, names: Collection[str], ids: Mapping[str, str], reading: Reading) -> "VertexNames":
        return cls(names, ids, reading.exact_names, bool(reading.merge_names))

    def _keys(self, names: Iterable[str]) -> list[str]:
        """What all the spellings of each name have in common."""
        if self.exact:
            return list(names)
        keys = plain_numbers(list(names))
        return list(map(folded, keys)) if self.merged else keys

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return dict(zip(self._keys(self.names), self.names, strict=True))

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return dict(zip(self._keys(self.ids), self.ids.values(), strict=True)) | dict(self.ids)

    def find(self, written: Sequence[str], by_id: bool = False, shift: int = 0) -> list[str]:
        """The vertex that each cell means. One that means none is left as written."""
        if shift:
            numbers = plain_numbers(written)
            written = [str(int(name) + shift) if is_integer(name) else name for name in numbers]
        keyed = zip(written, self._keys(written), strict=True)
        if by_id:  # an id that is missing must not pass for a name
            return [self._by_id.get(key, f"id {name}" if name else "") for name, key in keyed]
        return [name if name in self.names else self._by_name.get(key, name) for name, key in keyed]

    def count(self, cells: Iterable[str]) -> int:
        """How many different vertices these name."""
        distinct = list(set(cells))
        by_name = self.count_known(self.find(distinct))
        by_id = self.count_known(self.find(distinct, by_id=True)) if self.ids else 0
        return max(by_name, by_id)

    def count_known(self, found: Iterable[str]) -> int:
        return sum(name in self.names for name in found)

    def count_in(self, column: TableColumn) -> int:
        return self.count(column.names)

    def __contains__(self, name: object) -> bool:
        return bool(self.count([str(name)]))


def is_export(table: Table) -> bool:
    """Whether it has olg's own predictions, with or without their probabilities."""
    with_probabilities = [*PREDICTION_COLUMNS, "probability", "runnerup"]
    begins_so = table.keys[: len(with_probabilities)] == with_probabilities
    return begins_so or table.keys == [*PREDICTION_COLUMNS]


def is_guarded(table: Table) -> bool:
    """Whether olg wrote it, and so guarded its cells against spreadsheets."""
    return is_export(table) or table.keys[: len(LOG_COLUMNS)] == [*LOG_COLUMNS]


def cells_of(table: Table, column: TableColumn) -> list[str]:
    return list(map(unguard, column.names)) if is_guarded(table) else column.names


def strangers_error(table: Table, column: TableColumn, vertices: VertexNames) -> InputError:
    return table.error(
        f"none of its vertices is in the graph: it has {listed(column.counts, 3)}, and the graph "
        f"{listed(vertices.names, 3)}; check that it is this graph's"
    )
