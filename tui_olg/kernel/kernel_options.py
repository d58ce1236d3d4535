"""The choices that define a kernel."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.options import Expected, Group, Options, option

SMALLEST, LARGEST = 1e-150, 1e150
USUAL_RIDGE = 0.1


def _amount(value: Any) -> float:
    is_number = isinstance(value, Real)
    if not (is_number and (value == 0 or SMALLEST <= value <= LARGEST)):
        raise Expected(f"0 or a number from {SMALLEST:g} to {LARGEST:g}")
    return float(value)


@dataclass(frozen=True)
class KernelOptions(Options):
    """K = L⁺ + bias·11ᵀ + noise·I, with (L + ridge·I)⁻¹ in place of L⁺ given a ridge.

    `normalized` puts D^-½ L D^-½ in place of L.
    """

    bias: float = option(
        0.0, "Add B to all of K, so that g need not sum to zero.", Group.KERNEL, "B", check=_amount
    )
    noise: float = option(
        0.0, "Add C to K's diagonal, to tolerate odd labels.", Group.KERNEL, "C", check=_amount
    )
    ridge: float = option(
        0.0, "Use the inverse of L + AI as the kernel.", Group.KERNEL, "A", check=_amount
    )
    normalized: bool = option(False, "Normalize L by degree; needs a ridge.", Group.KERNEL)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.normalized and not self.ridge:
            raise InputError(
                Flag("normalized", True), " needs a ridge; try ", Flag("ridge", USUAL_RIDGE)
            )

    @property
    def plain(self) -> bool:
        """Whether K is L⁺ itself, whose functions sum to zero."""
        return self == PLAIN

    def scale_and_ground(self, degrees: Floats) -> tuple[Floats, Floats]:
        """S, which is D^½ if normalized and else I, and the conductances ridge·S² to ground."""
        # An isolated vertex has a zero row in the normalized Laplacian, so any scale serves.
        squares = np.where(self.normalized & (degrees > 0), degrees, 1.0)
        return np.sqrt(squares), self.ridge * squares

    def __str__(self) -> str:
        in_use = reversed(self.non_default().items())
        parts = [name if value is True else f"{name} {value:.3g}" for name, value in in_use]
        return ", ".join(parts) or "plain L⁺"


PLAIN = KernelOptions()
