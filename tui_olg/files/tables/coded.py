"""A column of text, kept as its distinct values and a number for each row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.growing import Growing

Rows = slice | Ints | Mask


class Coded:
    """A row holds `values[codes[row]]`. The values differ, and each is in some row."""

    def __init__(self, values: list[str], codes: Ints) -> None:
        self.values = values
        self._codes = Growing(codes.astype(np.int32))
        self._code_of: dict[str, int] = {}  # filled only for a column that grows

    @classmethod
    def of(cls, texts: Sequence[str]) -> Coded:
        """The values are in the order of their first rows."""
        code_of = {value: code for code, value in enumerate(dict.fromkeys(texts))}
        codes = np.fromiter(map(code_of.__getitem__, texts), np.int32, len(texts))
        return cls(list(code_of), codes)

    @property
    def codes(self) -> Ints:
        return self._codes.array

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def __iter__(self) -> Iterator[str]:
        return map(self.values.__getitem__, self.codes.tolist())

    def counts(self) -> Counter[str]:
        return Counter(dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True)))

    def first_row(self, value: str) -> int:
        return int(np.argmax(self.codes == self.values.index(value)))

    def where(self, flags: Iterable[bool]) -> Mask:
        """Each row's flag, given each value's."""
        return np.fromiter(flags, bool, len(self.values))[self.codes]

    def renamed(self, names: Iterable[str]) -> Coded:
        """With a name in place of each value. Values that get one name become one."""
        merged = Coded.of(list(names))
        return Coded(merged.values, merged.codes[self.codes])

    def only(self, rows: Rows) -> Coded:
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded([self.values[code] for code in used.tolist()], codes)

    def extend(self, more: Coded) -> None:
        """Add rows, at a cost that does not depend on how many there are already."""
        if not self._code_of:
            self._code_of = {value: code for code, value in enumerate(self.values)}
        for value in more.values:
            if value not in self._code_of:
                self._code_of[value] = len(self.values)
                self.values.append(value)
        recoded = np.array([self._code_of[value] for value in more.values], np.int32)
        self._codes = self._codes.appended(recoded[more.codes])
