"""Online learning over graphs. `__all__` is the public API; docs/library.md describes it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tui_olg.api.functions import bounds, compare, predict
    from tui_olg.api.online_run import Run, Trial
    from tui_olg.api.reading import Kernel, read_graph, read_labels
    from tui_olg.api.regions import regions
    from tui_olg.base.errors import InputError
    from tui_olg.graph.graph import Graph
    from tui_olg.learning.learners.own import UserLearner as Learner

__all__ = [
    "Graph",
    "InputError",
    "Kernel",
    "Learner",
    "Run",
    "Trial",
    "bounds",
    "compare",
    "predict",
    "read_graph",
    "read_labels",
    "regions",
]

_HOMES = {
    "Graph": "graph.graph",
    "InputError": "base.errors",
    "Kernel": "api.reading",
    "Learner": "learning.learners.own:UserLearner",
    "Run": "api.online_run",
    "Trial": "api.online_run",
    "bounds": "api.functions",
    "compare": "api.functions",
    "predict": "api.functions",
    "read_graph": "api.reading",
    "read_labels": "api.reading",
    "regions": "api.regions",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Names load on first use, so that the explorer can paint before scipy is imported."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, inner_name = _HOMES[name].partition(":")
        return getattr(import_module(f"{__name__}.{module}"), inner_name or name)
