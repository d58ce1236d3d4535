"""Everything that decides how a run goes, under the names that flags and recordings use."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.options import Expected, Group, from_zero, one_of, option
from tui_olg.base.text import quoted
from tui_olg.graph.names import clean_name
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Tuning
from tui_olg.learning.learners.own import OwnLearner
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.trial import ORDERS

LEARNER_NAMES = (*LEARNERS, "FILE.py:CLASS")
# Where the defaults of `olg predict`, `olg label` and `Run` differ from those declared below.
LIBRARY_DEFAULTS = {"learner": "n-proj"}
PREDICTING_DEFAULTS = {"learner": "blend", "strategy": "margin", "component": "all"}
LABELLING_DEFAULTS = {"learner": "gp", "strategy": "weighted-sigma-opt", "component": "all"}


def _learner(given: object) -> str:
    """The name of a user's own learner stays as it is: see `learning.learners.own`."""
    return given if isinstance(given, str) and ":" in given else one_of(LEARNER_NAMES, given)


def _class_name(given: object) -> str:
    return clean_name(str(given))


def _component(given: object) -> str:
    name = str(given).strip().lower()
    is_rank = name.isdecimal() and len(name) < 12 and int(name) > 0
    if not is_rank and name not in ("largest", "all"):
        raise Expected("largest, all or a rank from 1")
    return name


@dataclass(frozen=True)
class Settings(Tuning, KernelOptions):
    learner: str = option(
        "1-proj", f"{', '.join(LEARNER_NAMES)}.", Group.LEARNING, "NAME", check=_learner
    )
    strategy: str = option(
        "progress", "How the learner picks a vertex.", Group.LEARNING, "NAME", choices=STRATEGIES
    )
    positive: str | None = option(
        None, "Learn this class against the rest.", Group.LEARNING, "CLASS", check=_class_name
    )
    find: str | None = option(
        None,
        "Ask for the likeliest members of this class.",
        Group.OUTPUT,
        "CLASS",
        check=_class_name,
    )
    component: str = option(
        "largest", "The part of the graph to use.", Group.GRAPH, "largest|all|N", check=_component
    )
    seed: int = option(0, "The seed of random choices.", Group.TRIALS, "N", check=from_zero)
    active: int = option(
        0, "The learner picks the first N vertices.", Group.TRIALS, "N", check=from_zero
    )
    steps: int | None = option(None, "Stop after N trials.", Group.TRIALS, "N", check=from_zero)
    order: str = option("random", "How Nature picks.", Group.TRIALS, choices=ORDERS)

    @property
    def kernel(self) -> KernelOptions:
        return KernelOptions.of(vars(self))

    @property
    def uses_kernel(self) -> bool:
        """Whether the learner or the strategy does. A user's own learner is taken to."""
        if self.learner not in LEARNERS:
            return True
        return LEARNERS[self.learner].uses_kernel or STRATEGIES[self.strategy].uses_kernel

    @property
    def picks_at_random(self) -> bool:
        return self.strategy == "random" and not self.find

    def as_json(self, listed: bool = False) -> dict[str, Any]:
        """Trials that are `listed` take the place of any order."""
        order = "listed" if listed else self.order
        return {**vars(self), "learner": str(self.learner), "order": order}


def settings_from(flags: Mapping[str, Any], defaults: Mapping[str, Any]) -> Settings:
    """The flags over a command's own defaults, which give way where they do not suit the flags."""
    if any(KernelOptions.among(flags).values()):
        defaults = {**defaults, "learner": "mni"}  # gp and blend have kernels of their own
    settings = Settings.of({**defaults, **flags})
    if (
        settings.uses_kernel and not settings.ridge and settings.learner != "n-proj"
    ):  # L⁺ needs a connected graph
        return settings.updated({"component": "largest", **flags})
    return settings


# What may follow a learner's name, as in mni:bias=1. A switch needs no value.
PER_LEARNER = {**KernelOptions.declared(), **Tuning.declared()}
PER_LEARNER["strategy"] = Settings.declared()["strategy"]
_SWITCHES = "|".join(name for name, declared in PER_LEARNER.items() if declared.type is bool)
_LAST_OPTION = re.compile(rf"(.+):\s*({_SWITCHES}|\w+(?=\s*=))\s*(?:=([^:]*))?")


class Variant(NamedTuple):
    """A learner with one value for each option, as it was named, and the settings that it means."""

    name: str
    changes: dict[str, Any]


def variants_of(learner: str | type) -> list[Variant]:
    """What `mni:noise=0.1/1` or `pull.py:Pull:rate=2` means: a variant for each / value."""
    if isinstance(learner, type):
        return [Variant(learner.__name__, {"learner": OwnLearner.of(learner)})]
    if not isinstance(learner, str):
        raise InputError(f"a learner is a name or a class, not an instance of {type(learner)}")
    name = learner.strip()
    swept: dict[str, list[str]] = {}
    while last := _LAST_OPTION.fullmatch(name):
        name, key, values = last.groups("true")
        swept = {key: [value.strip() for value in values.split("/")], **swept}
    combinations = product(*swept.values())
    return [_variant(name, dict(zip(swept, values, strict=True))) for values in combinations]


def one_variant(learner: str | type) -> dict[str, Any]:
    first, *others = variants_of(learner)
    if others:
        raise InputError(f"{quoted(learner)} is several learners; a list of values is for compare")
    return first.changes


def _variant(learner: str, options: dict[str, str]) -> Variant:
    changes = {key: _value(text) for key, text in options.items() if key in PER_LEARNER}
    attributes = {key: _value(text) for key, text in options.items() if key not in PER_LEARNER}
    base, _, rest = learner.partition(":")
    if base.lower() in LEARNERS and (rest or attributes):
        raise InputError(
            f"{base} has no option {quoted(rest or next(iter(attributes)))}; "
            f"give NAME=VALUE for {', '.join(PER_LEARNER)}"
        )
    if learner.endswith(".py"):
        raise InputError(f"name the class too, as in {learner}:CLASS")
    learner = learner if rest else learner.lower()
    name = learner + "".join(f":{key}={text}" for key, text in options.items())
    chosen = OwnLearner.of(learner, attributes, changes) if rest else learner
    return Variant(name, {"learner": chosen, **changes})


def _value(text: str) -> Any:
    """A number or a truth value where it is written as one, and otherwise the text."""
    try:
        return ast.literal_eval(text.title() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text
