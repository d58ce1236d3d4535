"""What is known of each vertex besides its links."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tui_olg.base.arrays import Floats

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True, eq=False)
class Features:
    """Words, measurements or an embedding, with a row for each vertex."""

    matrix: Floats | sparse.csr_array

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the entries that are not zero. Recordings hold it: it must never change."""
        from scipy import sparse

        entries = sparse.coo_array(self.matrix, copy=True)
        entries.sum_duplicates()
        entries.eliminate_zeros()
        digest = hashlib.sha256()
        for part, layout in ((entries.row, "<i8"), (entries.col, "<i8"), (entries.data, "<f8")):
            digest.update(part.astype(layout).tobytes())
        return digest.hexdigest()
