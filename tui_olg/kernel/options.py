"""The choices that define a kernel."""

from dataclasses import dataclass
from numbers import Real

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

SMALLEST, LARGEST = 1e-150, 1e150


@dataclass(frozen=True)
class KernelOptions:
    """K = L⁺ + bias·11ᵀ + noise·I, with (L + ridge·I)⁻¹ in place of L⁺ given a ridge.

    `normalized` puts D^-½ L D^-½ in place of L.
    """

    bias: float = 0.0
    noise: float = 0.0
    ridge: float = 0.0
    normalized: bool = False

    def __post_init__(self) -> None:
        for name in ("bias", "noise", "ridge"):
            value = getattr(self, name)
            real = isinstance(value, Real)
            if not (real and (value == 0 or SMALLEST <= value <= LARGEST)):
                span = f"from {SMALLEST:g} to {LARGEST:g}"
                raise InputError(f"--{name} is 0 or a number {span}, not {quoted(value)}")
        if self.normalized and not self.ridge:
            raise InputError("--normalized needs a ridge; try --ridge 0.1")

    @property
    def plain(self) -> bool:
        """Whether K is L⁺ itself, whose functions sum to zero."""
        return not (self.bias or self.noise or self.ridge)

    def __str__(self) -> str:
        values = {"ridge": self.ridge, "bias": self.bias, "noise": self.noise}
        parts = [f"{name} {value:.3g}" for name, value in values.items() if value]
        if self.normalized:
            parts.insert(0, "normalized")
        return ", ".join(parts) or "plain L⁺"
