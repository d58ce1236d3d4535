"""What is known of each vertex besides its links."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report

if TYPE_CHECKING:
    from scipy import sparse

Table: TypeAlias = "Floats | sparse.csr_array"

FEW_COLUMNS = 32  # so few are taken for measurements, and never for counts
COMPONENTS, POWER_STEPS = 128, 6
NEGLIGIBLE = 1e-9  # of the largest variance


@dataclass(frozen=True, eq=False)
class Features:
    """Words, measurements or an embedding, with a row for each vertex."""

    matrix: Table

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

    @cached_property
    def scaled(self) -> Table:
        """Counts are weighed by inverse frequency, in rows of length 1. All else is standardised.

        Counts are told by what they hold, not by how they are stored: no negatives, mostly zeros.
        """
        from scipy import sparse

        matrix, (size, width) = self.matrix, self.matrix.shape
        used_by = np.bincount(matrix.nonzero()[1], minlength=width)
        if matrix.min() >= 0 and used_by.sum() < size * width / 2 and width > FEW_COLUMNS:
            counts = sparse.csr_array(matrix) / (matrix.max() or 1)
            return unit_rows(counts @ sparse.diags_array(np.log(size / np.maximum(used_by, 1))))
        return standardized(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())

    @cached_property
    def components(self) -> Floats:
        """The principal components, in rows of about length 1.

        By subspace iteration (Halko, Martinsson and Tropp, 2011), which keeps a matrix sparse.
        """
        matrix = self.scaled
        means = np.asarray(matrix.mean(axis=0))
        if len(means) <= COMPONENTS:
            axes = np.eye(len(means))
        else:
            # Recordings depend on this draw, and numpy promises never to change RandomState's.
            axes = np.random.RandomState(0).standard_normal((len(means), COMPONENTS))
            for _ in range(POWER_STEPS):
                report("finding principal components")
                axes = np.linalg.qr(matrix.T @ (matrix @ axes - means @ axes)).Q
        components = matrix @ axes - means @ axes
        variances, rotation = np.linalg.eigh(components.T @ components / len(components))
        kept = np.flatnonzero(variances > NEGLIGIBLE * variances[-1])[::-1]
        return np.asarray(components @ rotation[:, kept] / np.sqrt(variances[kept].sum() or 1))


def standardized(columns: Floats) -> Floats:
    """Each column with mean 0 and variance 1, or all 0 if it is constant but for rounding."""
    values = columns * reciprocals(np.abs(columns).max(axis=0))  # so that no square overflows
    deviations = values.std(axis=0)
    deviations[deviations < NEGLIGIBLE**1.5] = 0
    return np.asarray((values - values.mean(axis=0)) * reciprocals(deviations))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    from scipy import sparse

    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(reciprocals(lengths)) @ matrix)


def reciprocals(values: Floats) -> Floats:
    return np.asarray(np.divide(1, values, out=np.zeros(values.shape), where=values > 1e-300))


@dataclass(frozen=True)
class VertexRow:
    """`image` runs from 0, the background, to 1."""

    fields: tuple[tuple[str, str], ...] = ()
    image: Floats | None = None
    neighbour_texts: dict[int, str] = field(default_factory=dict)
