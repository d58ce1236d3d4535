"""From a learner's name to its class.

A recording must never run code. So a plain string only ever names one of olg's learners, and the
user's own is loaded through an `OwnLearner`, which is made only from what the user passes.
"""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted, suggestion
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.adapter import adapted, guarded
from tui_olg.learning.learners.base import Learner


class OwnLearner(str):
    """FILE.py:CLASS or MODULE:CLASS, then any of the class's parameters as :NAME=VALUE."""

    parameters: Mapping[str, Any]
    _place: str | type
    _settings: Collection[str]
    _folder: Path

    @classmethod
    def of(
        cls,
        place: str | type,
        parameters: Mapping[str, Any] | None = None,
        settings: Collection[str] = (),
    ) -> Self:
        """`settings` are the options after its name that olg has taken as its own."""
        parameters = parameters or {}
        name = place if isinstance(place, str) else f"{place.__module__}:{place.__qualname__}"
        own = cls(name + "".join(f":{key}={value}" for key, value in parameters.items()))
        own.parameters, own._place, own._settings = parameters, place, tuple(settings)
        own._folder = Path.cwd()
        return own

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the class for itself, and only if it plays it."""
        return {key: value for key, value in vars(self).items() if key != "kind"}

    @cached_property
    def kind(self) -> type[Learner]:
        kind = self._find(self._place) if isinstance(self._place, str) else self._place
        for key in self._settings:
            if hasattr(kind, key) or key in inspect.signature(kind).parameters:
                raise InputError(
                    f"{key} is an option of olg's, and {kind.__name__} has one too; "
                    "give the learner's another name"
                )
        return adapted(kind, self.parameters)

    def _find(self, place: str) -> type:
        source, _, name = place.rpartition(":")
        module = self._load_file(source) if source.endswith(".py") else self._load_module(source)
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        if name not in classes:
            raise InputError(f"{source} has no class {quoted(name)}{suggestion(name, classes)}")
        return vars(module)[name]  # type: ignore[no-any-return]

    def _load_file(self, source: str) -> ModuleType:
        path = self._folder / Path(source).expanduser()
        spec = importlib.util.spec_from_file_location(f"olg_learner_{path.stem}", path)
        if not (path.is_file() and spec and spec.loader):
            raise InputError(f"{source}: no such file")
        _import_from(path.parent)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        guarded(source, spec.loader.exec_module, module)
        return module

    def _load_module(self, source: str) -> ModuleType:
        _import_from(self._folder)
        parts = source.split(".")
        if not all(map(str.isidentifier, parts)) or not _can_import(parts[0]):
            raise InputError(f"there is no module {quoted(source)}; a file's name ends in .py")
        return guarded(source, importlib.import_module, source)


def _can_import(package: str) -> bool:
    return package in sys.modules or importlib.util.find_spec(package) is not None


def _import_from(folder: Path) -> None:
    """Last on the path, so that no file there stands in for a library."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def is_at_hand(name: str) -> bool:
    return name in LEARNERS or isinstance(name, OwnLearner)


def learner_named(name: str) -> type[Learner]:
    if not is_at_hand(name):
        raise InputError(
            f"the recording names the learner {quoted(name, 200)}, and a recording never runs "
            "code; if you trust it, name it again with --learner, or name one of olg's"
        )
    return name.kind if isinstance(name, OwnLearner) else LEARNERS[name]
