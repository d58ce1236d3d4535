"""Trials as a session keeps them: labels by name, so that they outlive a change of classes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.growing import Growing
from tui_olg.files.recordings.recording import Chosen, View
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.log import NO_ROW
from tui_olg.graph.classes import UNKNOWN, Classes

UNPLANNED = -1


class Step(NamedTuple):
    """One row of `Steps`."""

    vertex: int
    label: str
    as_listed: str = ""  # the label that a file gave this trial, before any edit
    planned: int = UNPLANNED  # its place among a file's trials
    row: int = NO_ROW  # in the session's log
    active: bool = False
    spot_check: bool = False
    drawn: bool = False  # uniformly at random, as the risk bound needs
    chosen: Chosen = ""
    note: str = ""
    view: View | None = None  # what was on screen with its note


class Typed(NamedTuple):
    """The last fields of a step. They are someone's work, which only a cut may drop."""

    chosen: Chosen = ""
    note: str = ""
    view: View | None = None


# The other fields of a step. Its two labels are places among the table's names.
_COLUMNS = np.dtype(
    [
        ("vertex", np.int32),
        ("label", np.int32),
        ("as_listed", np.int32),
        ("planned", np.int32),
        ("row", np.int32),
        ("active", bool),
        ("spot_check", bool),
        ("drawn", bool),
    ],
    align=True,
)
_NO_LABEL = 0  # the place of "", which is always the first name


class Steps:
    """A sequence of steps, kept as arrays. It never changes: each method makes another.

    Few steps hold anything `typed`, so that is kept apart, by place. Adding steps at the end, or
    taking the first so many, costs the same however long the sequence is.
    """

    def __init__(self, rows: Growing, names: tuple[str, ...], typed: Mapping[int, Typed]) -> None:
        self._rows, self._names = rows, names
        self.typed = {place: typed[place] for place in sorted(typed) if any(typed[place])}

    @classmethod
    def of(cls, steps: Iterable[Step]) -> Steps:
        codes = {"": _NO_LABEL}
        rows, typed = [], {}
        for place, (vertex, label, as_listed, *others, chosen, note, view) in enumerate(steps):
            label_code = codes.setdefault(label, len(codes))
            listed_code = codes.setdefault(as_listed, len(codes))
            rows.append((vertex, label_code, listed_code, *others))
            if chosen or note or view:
                typed[place] = Typed(chosen, note, view)
        return cls(Growing(np.array(rows, _COLUMNS)), tuple(codes), typed)

    @classmethod
    def of_columns(
        cls,
        vertices: ArrayLike,
        labels: Coded,
        *,
        as_listed: Coded | None = None,
        typed: Mapping[int, Typed] | None = None,
        **others: ArrayLike,
    ) -> Steps:
        """`others` are the fields of `Step` that are numbers or flags."""
        rows = np.zeros(len(labels), _COLUMNS)
        columns = {"vertex": vertices, "planned": UNPLANNED, "row": NO_ROW, **others}
        for name, column in columns.items():
            rows[name] = column
        codes = {"": _NO_LABEL}
        for name, texts in (("label", labels), ("as_listed", as_listed)):
            if texts:
                recoded = [codes.setdefault(text, len(codes)) for text in texts.values]
                rows[name] = np.take(recoded, texts.codes)
        return cls(Growing(rows), tuple(codes), typed or {})

    # As a sequence.

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, which: int) -> Step: ...

    @overload
    def __getitem__(self, which: slice) -> Steps: ...

    def __getitem__(self, which: int | slice) -> Step | Steps:
        if isinstance(which, slice):
            start, end, _ = which.indices(len(self))
            rows = Growing(self._rows.array[start:end]) if start else self._rows.first(end)
            typed = {at - start: work for at, work in self.typed.items() if start <= at < end}
            return Steps(rows, self._names, typed)
        vertex, label, as_listed, *others = self._rows.array.item(which)
        work = self.typed.get(which % len(self), Typed())
        return Step._make((vertex, self._names[label], self._names[as_listed], *others, *work))

    def __iter__(self) -> Iterator[Step]:
        return map(self.__getitem__, range(len(self)))

    def __add__(self, more: Steps) -> Steps:
        if not len(self):
            return more
        names, rows = more._recoded(self._names)
        typed = {len(self) + at: work for at, work in more.typed.items()}
        return Steps(self._rows.appended(rows.array), names, self.typed | typed)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Steps) or self.typed != other.typed:
            return False
        return len(self) == len(other) == self.shared_start(other)

    def __hash__(self) -> int:
        return hash(len(self))

    def __repr__(self) -> str:
        return f"Steps.of({list(self)})"

    def shared_start(self, other: Steps) -> int:
        """How many steps the two begin with alike, whatever is typed in them."""
        return self._rows.shared_start(other._recoded(self._names)[1])

    def _recoded(self, first_names: tuple[str, ...]) -> tuple[tuple[str, ...], Growing]:
        """Names that begin with these, and the rows with their labels as places among them."""
        if first_names[: len(self._names)] == self._names:
            return first_names, self._rows
        names = tuple(dict.fromkeys(first_names + self._names))
        if names == self._names:
            return names, self._rows
        codes = np.array([names.index(name) for name in self._names])
        rows = self._rows.array.copy()
        rows["label"], rows["as_listed"] = codes[rows["label"]], codes[rows["as_listed"]]
        return names, Growing(rows)

    # By column.

    @property
    def vertex(self) -> Ints:
        return self._rows.array["vertex"]

    @property
    def planned(self) -> Ints:
        return self._rows.array["planned"]

    @property
    def row(self) -> Ints:
        return self._rows.array["row"]

    @property
    def active(self) -> Mask:
        return self._rows.array["active"]

    @property
    def spot_check(self) -> Mask:
        return self._rows.array["spot_check"]

    @property
    def drawn(self) -> Mask:
        return self._rows.array["drawn"]

    def labels(self) -> Coded:
        return Coded(list(self._names), self._rows.array["label"]).only(slice(None))

    def label_names(self) -> list[str]:
        """Those that some step has."""
        used = np.flatnonzero(np.bincount(self._rows.array["label"]))
        return [self._names[code] for code in used.tolist()]

    def classes_in(self, classes: Classes) -> Ints:
        """Each step's label, as a place among these classes."""
        places = np.full(len(self._names), UNKNOWN, dtype=np.int32)
        codes = self._rows.array["label"]
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            places[code] = classes.label(self._names[code])
        return places.take(codes)

    def first_of_each_vertex(self) -> Steps:
        """In the order of the steps."""
        _, firsts = np.unique(self.vertex, return_index=True)
        return self.at(np.sort(firsts))

    def labels_by_vertex(self) -> dict[int, str]:
        """Of a vertex's steps, the first counts."""
        firsts = self.first_of_each_vertex()
        return dict(zip(firsts.vertex.tolist(), firsts.labels(), strict=True))

    def count_unlike(self, labels: Mapping[int, str]) -> int:
        """How many steps have another label than the one that is given here for their vertex."""
        places, _, codes = self._labelled_by(labels)
        return int(np.count_nonzero(self._rows.array["label"][places] != codes))

    def _labelled_by(self, labels: Mapping[int, str]) -> tuple[Ints, tuple[str, ...], Ints]:
        """The steps on these vertices, names that take in their labels, and each one's code."""
        names = tuple(dict.fromkeys([*self._names, *labels.values()]))
        code_of = {name: code for code, name in enumerate(names)}
        by_vertex = np.full(1 + max(self.vertex.max(initial=0), 0, *labels), _NO_LABEL, np.int32)
        by_vertex[list(labels)] = [code_of[label] for label in labels.values()]
        codes = by_vertex[self.vertex]
        places = np.flatnonzero(codes != _NO_LABEL)
        return places, names, codes[places]

    # Others like it.

    def at(self, places: Ints) -> Steps:
        holding_work = np.flatnonzero(np.isin(places, list(self.typed))) if self.typed else ()
        typed = {int(at): self.typed[int(places[at])] for at in holding_work}
        return Steps(Growing(self._rows.array.take(places)), self._names, typed)

    def untyped(self) -> Steps:
        return Steps(self._rows, self._names, {})

    def with_columns(self, **columns: ArrayLike) -> Steps:
        """Each is a field of `Step` that is a number or a flag: one for all steps, or one each."""
        rows = self._rows.array.copy()
        for name, column in columns.items():
            rows[name] = column
        return self._with_rows(rows)

    def with_step(self, place: int, step: Step) -> Steps:
        """In place of the one that is there."""
        return self[:place] + Steps.of([step]) + self[place + 1 :]

    def with_notes(self, notes: Mapping[int, tuple[str, View | None]]) -> Steps:
        """By place, each with its view."""
        typed = {at: Typed(self[at].chosen, note, view) for at, (note, view) in notes.items()}
        return Steps(self._rows, self._names, self.typed | typed)

    def as_a_file_lists_them(self, but_on: Collection[int] = ()) -> Steps:
        """With each step's label as its `as_listed` too, except on these vertices."""
        rows = self._rows.array
        is_excepted = np.isin(self.vertex, list(but_on))
        return self.with_columns(as_listed=np.where(is_excepted, rows["as_listed"], rows["label"]))

    def relabelled(self, labels: Mapping[int, str]) -> Steps:
        """With these vertices' labels changed, except where the user gave one as Nature."""
        if not labels:
            return self
        places, names, codes = self._labelled_by(labels)
        return self._with_labels(places, codes, names)

    def with_listed_labels(self, vertices: Collection[int]) -> Steps:
        """These vertices' steps get back the label that a file gave them, if one did."""
        if not vertices:
            return self
        as_listed = self._rows.array["as_listed"]
        places = np.flatnonzero(np.isin(self.vertex, list(vertices)) & (as_listed != _NO_LABEL))
        return self._with_labels(places, as_listed[places], self._names)

    def _with_labels(self, places: Ints, codes: Ints, names: tuple[str, ...]) -> Steps:
        rows = self._rows.array.copy()
        rows["label"][places] = codes
        own = [at for at, work in self.typed.items() if work.chosen == "label"]
        rows["label"][own] = self._rows.array["label"][own]
        return self._with_rows(rows, names)

    def _with_rows(self, rows: NDArray[Any], names: Sequence[str] = ()) -> Steps:
        return Steps(Growing(rows), tuple(names or self._names), self.typed)


NO_STEPS = Steps.of([])


class LabelQuestion(NamedTuple):
    """A vertex that waits for its label."""

    vertex: int
    active: bool = False
    spot_check: bool = False
