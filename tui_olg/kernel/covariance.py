"""The shape that every kernel has, before and after it is conditioned on labels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.inverse import Inverse


class Diagonal(NamedTuple):
    values: Floats
    exact: bool


class SymmetricMatrix(ABC):
    """A matrix C that is never formed, and is known by its products."""

    size: int

    @abstractmethod
    def apply(self, vectors: Floats) -> Floats:
        """C · vectors."""

    @cached_property
    def _latest_column(self) -> dict[int, Floats]:
        return {}

    def combine(self, vertices: Ints, amounts: Floats) -> Floats:
        """C[:, vertices] · amounts. A vertex may repeat."""
        if len(vertices) == 1:
            return np.asarray(self.column(int(vertices[0]))[:, None].dot(amounts))
        vectors = np.zeros((self.size, amounts.shape[1]))
        np.add.at(vectors, vertices, amounts)
        return self.apply(vectors)

    def units(self, vertices: Ints) -> Floats:
        units = np.zeros((self.size, len(vertices)))
        units[vertices, np.arange(len(vertices))] = 1
        return units

    def columns(self, vertices: Ints) -> Floats:
        return self.apply(self.units(vertices))

    def column(self, vertex: int) -> Floats:
        """C[:, vertex]. The latest is kept, because a trial asks for it more than once."""
        column = self._latest_column.get(vertex)
        if column is None:
            column = self.columns(np.array([vertex]))[:, 0]
            self._latest_column.clear()
            self._latest_column[vertex] = column
        return column


@dataclass(frozen=True)
class Covariance(SymmetricMatrix):
    """C = S Z S + U Σ Uᵀ + noise·I: S is diag(`scale`), U `directions` and Σ `mixing`."""

    inverse: Inverse
    scale: Floats
    directions: Floats
    mixing: Floats
    noise: float

    @property
    def size(self) -> int:  # type: ignore[override]
        return len(self.scale)

    @cached_property
    def _latest_variances(self) -> dict[int, float]:
        return {}

    def apply(self, vectors: Floats) -> Floats:
        scale = self.scale[:, None]
        product = self.inverse.apply(scale * vectors)
        product *= scale
        product += self.directions.dot(self.mixing @ (self.directions.T @ vectors))
        if self.noise:
            product += self.noise * vectors
        return product

    def block(self, rows: Ints, width: int) -> Floats:
        """C[rows, rows[-width:]], at far less than the cost of those columns."""
        if width == 1:
            return self.column(int(rows[-1]))[rows, None]
        return self._block(rows, width)

    def square(self, vertices: Ints) -> Floats:
        return self.block(vertices, len(vertices))

    def variance(self, vertex: int) -> float:
        """C[v,v], from the latest block or column if that has it."""
        if (column := self._latest_column.get(vertex)) is not None:
            return float(column[vertex])
        variance = self._latest_variances.get(vertex)
        return float(self._block(np.array([vertex]), 1)[0, 0]) if variance is None else variance

    def _block(self, rows: Ints, width: int) -> Floats:
        columns = rows[-width:]
        block = self.scale[rows, None] * self.inverse.block(rows, width) * self.scale[columns]
        block += self.directions[rows] @ self.mixing @ self.directions[columns].T
        if self.noise:
            block += self.noise * (rows[:, None] == columns)
        self._latest_variances.clear()
        self._latest_variances.update(zip(columns.tolist(), block[-width:].diagonal(), strict=True))
        return block

    def low_rank_diagonal(self) -> Floats:
        return np.asarray(((self.directions @ self.mixing) * self.directions).sum(axis=1))
