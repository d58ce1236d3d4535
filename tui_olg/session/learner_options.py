"""What the user means by `mni`, `mni:bias=1`, `mni:noise=0.1/1` or `pull.py:Pull:rate=2`."""

import ast
import re
from itertools import product
from typing import Any, NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.names import OwnLearner

SETTINGS = ("bias", "noise", "ridge", "normalized", "strategy", "cycle_limit")
_LAST_OPTION = re.compile(r"(.+):\s*(normalized|\w+(?=\s*=))\s*(?:=([^:]*))?")


class Variant(NamedTuple):
    """A learner with one value for each option, as it was named, and the settings that it means."""

    name: str
    changes: dict[str, Any]


def variants_of(learner: str | type) -> list[Variant]:
    """One for each combination of the values that / separates."""
    if isinstance(learner, type):
        return [Variant(learner.__name__, {"learner": OwnLearner.of(learner)})]
    if not isinstance(learner, str):
        raise InputError(f"a learner is a name or a class, not an instance of {type(learner)}")
    name = learner.strip()
    swept: dict[str, list[str]] = {}
    while option := _LAST_OPTION.fullmatch(name):
        name, key, values = option.groups("true")
        swept = {key: [value.strip() for value in values.split("/")], **swept}
    combinations = product(*swept.values())
    return [_variant(name, dict(zip(swept, values, strict=True))) for values in combinations]


def one_variant(learner: str | type) -> dict[str, Any]:
    first, *others = variants_of(learner)
    if others:
        raise InputError(f"{quoted(learner)} is several learners; a list of values is for compare")
    return first.changes


def _variant(learner: str, options: dict[str, str]) -> Variant:
    changes = {key: _value(text) for key, text in options.items() if key in SETTINGS}
    attributes = {key: _value(text) for key, text in options.items() if key not in SETTINGS}
    base, _, rest = learner.partition(":")
    if base.lower() in LEARNERS and (rest or attributes):
        raise InputError(
            f"{base} has no option {quoted(rest or next(iter(attributes)))}; "
            f"give NAME=VALUE for {', '.join(SETTINGS)}"
        )
    if not isinstance(changes.get("normalized", False), int):
        raise InputError(f"normalized is true or false, not {quoted(options['normalized'])}")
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
