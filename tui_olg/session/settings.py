"""Everything that decides how a run goes, under the names that flags and recordings use."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.graph.names import clean_name
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.base import CYCLE_LIMIT
from tui_olg.learning.learners.blend import EXPERTS, KNOWN_EXPERTS
from tui_olg.learning.orders import ORDERS
from tui_olg.learning.strategies import STRATEGIES


@dataclass(frozen=True)
class Settings:
    learner: str = "1-proj"
    strategy: str = "progress"
    bias: float = 0.0
    noise: float = 0.0
    ridge: float = 0.0
    normalized: bool = False
    positive: str | None = None
    component: str = "largest"
    seed: int = 0
    active: int = 0
    steps: int | None = None
    order: str = "random"
    cycle_limit: int = CYCLE_LIMIT
    experts: tuple[str, ...] = EXPERTS

    def __post_init__(self) -> None:
        """Values come from flags, recordings and callers, so each is checked and made plain."""
        kernel = self.kernel
        tidied = {
            "learner": _learner(self.learner),
            "strategy": _choice("strategy", self.strategy, STRATEGIES),
            "bias": float(kernel.bias),
            "noise": float(kernel.noise),
            "ridge": float(kernel.ridge),
            "normalized": bool(kernel.normalized),
            "positive": None if self.positive is None else clean_name(str(self.positive)),
            "component": _component(self.component),
            "seed": _count("seed", self.seed),
            "active": _count("active", self.active),
            "steps": None if self.steps is None else _count("steps", self.steps),
            "order": _choice("order", self.order, ORDERS),
            "cycle_limit": _count("cycle_limit", self.cycle_limit),
            "experts": _experts(self.experts),
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)

    @property
    def kernel(self) -> KernelOptions:
        return KernelOptions(self.bias, self.noise, self.ridge, self.normalized)

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "learner": str(self.learner), "experts": list(self.experts)}

    def updated(self, changes: Mapping[str, Any]) -> Settings:
        return replace(self, **own_fields(Settings, changes))


def own_fields(kind: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """The entries that are fields of this dataclass."""
    return {part.name: values[part.name] for part in fields(kind) if part.name in values}


def _choice(option: str, given: object, choices: Collection[str], others: str = "") -> str:
    name = str(given).strip().lower()
    if name not in choices:
        known = ", ".join(choices) + others
        raise InputError(f"there is no {option} {quoted(name)}; choose from {known}")
    return name


def _learner(given: object) -> str:
    """The name of a user's own learner stays as it is: see `learning.learners.names`."""
    if isinstance(given, str) and ":" in given:
        return given
    return _choice("learner", given, LEARNERS, ", or FILE.py:CLASS")


def _experts(given: object) -> tuple[str, ...]:
    if not isinstance(given, list | tuple) or not given:
        raise InputError(f"blend's experts are a list of names, not {quoted(given)}")
    return tuple(_choice("expert", name, KNOWN_EXPERTS) for name in given)


def _count(option: str, given: object) -> int:
    if not isinstance(given, Integral) or int(given) < 0:
        raise InputError(f"--{option} is a whole number from 0, not {quoted(given)}")
    return int(given)


def _component(given: object) -> str:
    name = str(given).strip().lower()
    is_rank = name.isdecimal() and len(name) < 12 and int(name) > 0
    if not is_rank and name not in ("largest", "all"):
        raise InputError(f"--component is largest, all or a rank from 1, not {quoted(name)}")
    return name
