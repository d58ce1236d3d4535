"""Rough solves of a well-knit graph, in single precision and with Gauss-Seidel sweeps."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.kernel.conjugate_gradients import conjugate_gradients

MOST_BANDS, BAND_ENTRIES = 16, 40_000  # a smaller band would not pay for its call
MOST_ITERATIONS = 100


def in_bands(links: sparse.csr_array) -> tuple[Ints, list[slice]]:
    """An order for the vertices, hubs first, and its bands, which have about as many links each.

    Within a band, rows of one shape come together. The processor then foresees where each row
    ends, which about halves the time of a product.
    """
    lengths = np.diff(links.indptr)
    count = int(np.clip(links.nnz // BAND_ENTRIES, 1, MOST_BANDS))
    by_length = np.argsort(-lengths, kind="stable")
    band = np.empty(len(lengths), dtype=np.int8)
    band[by_length] = (np.cumsum(lengths[by_length]) - 1) * count // links.nnz
    rows = np.repeat(np.arange(len(lengths)), lengths)
    gaps = band[links.indices] - band[rows]
    before, after = (np.bincount(rows[side], minlength=len(band)) for side in (gaps < 0, gaps > 0))
    ends = np.cumsum(np.unique(band, return_counts=True)[1]).tolist()
    return np.lexsort((after, before, -lengths, band)), [slice(*at) for at in pairwise([0, *ends])]


class Sweeps:
    """Solves (I − N)x = b, for symmetric `links` N in the order of `in_bands`.

    Let N = L + B + Lᵀ, with B the links within a band, and L those to earlier bands. Conjugate
    gradients then run on (I − L)⁻¹(I − N)(I − Lᵀ)⁻¹, which takes about 40% fewer iterations. A
    product still reads each link once (Eisenstat, 1981): with t = (I − Lᵀ)⁻¹x, it is

        t + (I − L)⁻¹(x − t − Bt)
    """

    def __init__(self, links: sparse.csr_array, bands: list[slice]) -> None:
        links = links.astype(np.float32)
        rows = [(band, links[band]) for band in bands]
        self._lower = [(band, own[:, : band.start]) for band, own in rows[1:]]
        self._upper = [(band, own[:, band.stop :]) for band, own in reversed(rows[:-1])]
        self._within = sparse.block_diag([own[:, band] for band, own in rows], format="csr")

    def solve(self, sides: Floats, tolerance: float) -> Floats:
        """As near as single precision comes. The columns of `sides` have a length of about 1."""
        swept = self._down(sides.astype(np.float32))
        return self._up(conjugate_gradients(self._product, swept, tolerance, MOST_ITERATIONS).found)

    def _product(self, vectors: Floats) -> Floats:
        report("solving")
        swept = self._up(vectors.copy())
        product: Floats = self._within @ swept
        np.subtract(vectors, product, out=product)
        product -= swept
        self._down(product)
        product += swept
        return product

    def _down(self, vectors: Floats) -> Floats:
        """(I − L)⁻¹ · vectors, in place."""
        for band, links in self._lower:
            vectors[band] += links @ vectors[: band.start]
        return vectors

    def _up(self, vectors: Floats) -> Floats:
        """(I − Lᵀ)⁻¹ · vectors, in place."""
        for band, links in self._upper:
            vectors[band] += links @ vectors[band.stop :]
        return vectors
