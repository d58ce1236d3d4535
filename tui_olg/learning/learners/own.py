"""A user's own learner: what it builds on, loading it by name, and playing it in the trial loop.

It is no subclass of `learner.Learner`. It has an `__init__` and attribute names of its own,
takes a label and scores every class, and what it returns has to be checked. `Adapter` does that.

A recording must never run code. So a plain string only ever names one of olg's learners, and the
user's own is loaded through an `OwnLearner`, which is made only from what the user passes.
"""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import math
import sys
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, redirect_stdout
from contextvars import ContextVar
from functools import cached_property, partial
from numbers import Integral, Real
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TextIO, TypeVar

import numpy as np

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.base.context import set_to
from tui_olg.base.disk import expanded
from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.messages import Flag
from tui_olg.base.text import quoted, suggestion
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Learner, TrialByTrial
from tui_olg.learning.prediction_rule import predictions

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph
    from tui_olg.kernel.extremes import Connectivity
    from tui_olg.kernel.kernel import Kernels

Result = TypeVar("Result")
NEEDED = ("start", "learn", "scores")
GIVEN = ("graph", "classes", "kernel", "seed")
_prints: ContextVar[TextIO | None] = ContextVar("prints", default=None)


class PublicKernel:
    """Nothing is computed until it is asked for. A vertex is a position in `graph.vertices`."""

    def __init__(self, kernels: Kernels, options: KernelOptions) -> None:
        self._kernels = kernels
        self._options = options
        self.graph: Graph = kernels.graph

    def __repr__(self) -> str:
        return f"<Kernel: {self._options}, of {self.graph!r}>"

    def column(self, vertex: int) -> Floats:
        """K[:, vertex], at the cost of one solve."""
        return self._kernels(self._options).covariance.column(self._checked(vertex)).copy()

    @cached_property
    def diagonal(self) -> Floats:
        """Every Kᵢᵢ."""
        kernel = self._kernels(self._options)
        if not kernel.exact_diagonal:
            warnings.warn("on this graph the kernel's diagonal is an estimate", stacklevel=3)
        return kernel.diagonal.copy()

    def resistance(self, one: int, other: int) -> float:
        """The effective resistance, Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ under plain L⁺, whatever the options."""
        ends = [self._checked(one), self._checked(other)]
        if self.graph.components[one] != self.graph.components[other]:
            return math.inf
        currents = np.diff(unit_vectors(len(self.graph), ends))
        potentials = self._kernels.inverse(PLAIN).apply(currents)
        return float(currents[:, 0] @ potentials[:, 0])

    @property
    def lambda2(self) -> float:
        """The Laplacian's second smallest eigenvalue."""
        return self._connectivity.value

    @property
    def fiedler(self) -> Floats:
        """λ₂'s eigenvector, of length 1."""
        return np.array(self._connectivity.vector)

    @cached_property
    def _connectivity(self) -> Connectivity:
        from tui_olg.kernel.extremes import algebraic_connectivity

        return algebraic_connectivity(self._kernels)

    def _checked(self, vertex: object) -> int:
        if not isinstance(vertex, Integral) or not 0 <= int(vertex) < len(self.graph):
            raise InputError(
                f"the kernel takes a position in graph.vertices, from 0 to {len(self.graph) - 1}, "
                f"not {vertex!r}"
            )
        return int(vertex)


class UserLearner(ABC):
    """Write `start`, `learn` and `scores`. Vertices and labels are positions in `graph.vertices`
    and in `classes`. To step back, olg starts a new one and teaches it the earlier labels."""

    graph: Graph
    classes: tuple[str, ...]
    kernel: PublicKernel
    seed: int
    features: Floats | sparse.csr_array | None

    @abstractmethod
    def start(self) -> None:
        """Become the learner that has seen no label."""

    @abstractmethod
    def learn(self, vertex: int, label: int) -> None:
        """Take in one label."""

    @abstractmethod
    def scores(self) -> Floats:
        """A row for each vertex and a column for each class. The highest is the prediction."""

    def score(self, vertex: int) -> Floats:
        """One row of `scores`, which is all that a trial needs. Write it if that is quicker."""
        return np.asarray(self.scores())[vertex]  # type: ignore[no-any-return]

    def bound(self, labels: Ints) -> float | None:
        """The most mistakes that any order can force, given each vertex's label or −1."""
        return None


def learners_printing_to(stream: TextIO) -> AbstractContextManager[None]:
    """For a command, whose standard output has to hold its result and nothing else."""
    return set_to(_prints, stream)


def guarded(name: str, call: Callable[..., Result], *arguments: object) -> Result:
    """Run the user's code, so that an error in it shows its own frames and none of olg's."""
    try:
        if (stream := _prints.get()) is None:
            return call(*arguments)
        with redirect_stdout(stream):
            return call(*arguments)
    except (InputError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        while frames and frames.tb_frame.f_globals.get("__name__", "").startswith("importlib"):
            frames = frames.tb_next
        trace = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        raise LearnerError(f"the learner {name} failed:\n{trace}") from error


class Adapter(TrialByTrial):
    uses_features = True
    kind: ClassVar[type]
    parameters: ClassVar[Mapping[str, Any]]

    def start(self) -> None:
        setup = self.setup
        self._own: UserLearner = self._made()
        self._own.graph = setup.graph
        self._own.classes = setup.classes.names
        self._own.kernel = PublicKernel(setup.kernels, setup.options)
        self._own.seed = setup.seed
        if not hasattr(self._own, "features"):  # a learner may use that name for its own
            self._own.features = setup.features.matrix if setup.features else None
        self._scores: Floats | None = None
        self._scores_singly = getattr(self.kind, "score", UserLearner.score) is not (
            UserLearner.score
        )
        guarded(self.title, self._own.start)
        for key in self.parameters.keys() - self._arguments().keys():
            if not np.array_equal(getattr(self._own, key), self.parameters[key]):
                raise InputError(
                    f"{self.title}.start replaces the {key} that was asked for; "
                    "give its default on the class, or in __init__"
                )

    def _arguments(self) -> dict[str, Any]:
        taken = inspect.signature(self.kind).parameters if self.parameters else {}
        return {key: value for key, value in self.parameters.items() if key in taken}

    def _made(self) -> Any:
        """A parameter goes to `__init__` if that takes it, and otherwise sets an attribute."""
        arguments = self._arguments()
        own = guarded(self.title, partial(self.kind, **arguments))
        for key in sorted(self.parameters.keys() - arguments.keys()):
            if key in GIVEN:
                raise InputError(f"olg sets a learner's {key} itself; give yours another name")
            if not hasattr(own, key):
                near = suggestion(key, [*inspect.signature(self.kind).parameters, *dir(own)])
                raise InputError(f"{self.title} has no attribute {quoted(key)} to set{near}")
            setattr(own, key, self.parameters[key])
        return own

    def learn(self, vertex: int, targets: Floats) -> None:
        label = int(predictions(targets))
        self._scores = None
        guarded(self.title, self._own.learn, int(vertex), label)

    def scores(self) -> Floats:
        if self._scores is None:
            given = guarded(self.title, self._own.scores)
            self._scores = self._by_problem(given, "scores()", len(self.graph))
        return self._scores

    def score(self, vertex: int) -> Floats:
        if not self._scores_singly:
            return super().score(vertex)
        given = guarded(self.title, self._own.score, int(vertex))
        return self._by_problem(given, "score(vertex)")

    def own_bound(self, labels: Ints) -> float | None:
        state = getattr(self._own, "bound", None)
        bound = guarded(self.title, state, labels.copy()) if state else None
        if bound is not None and not (isinstance(bound, Real) and float(bound) >= 0):
            raise InputError(
                f"{self.title}.bound gave {bound!r}; it gives a number from 0, or None"
            )
        return None if bound is None or math.isinf(bound) else float(bound)

    def _by_problem(self, given: Any, method: str, *rows: int) -> Floats:
        """A checked copy. Two classes make one problem, whose g is half their scores' gap."""
        shape = (*rows, len(self.setup.classes))
        layout = "a row for each vertex and a column" if rows else "a number"
        wanted = f"it has to give an array of shape {shape}: {layout} for each class"
        try:
            scores = np.array(given, dtype=float)
        except (TypeError, ValueError):
            scores = np.empty(())
        if scores.shape != shape:
            found = f"shape {scores.shape}" if scores.shape else f"a {type(given).__name__}"
            raise InputError(f"{self.title}.{method} gave {found}; {wanted}")
        if not np.isfinite(scores).all():
            odd = "NaN" if np.isnan(scores).any() else "infinity"
            raise InputError(f"{self.title}.{method} gave {odd}; every score has to be finite")
        return np.diff(scores) / 2 if shape[-1] == 2 else scores


def adapted(kind: type, parameters: Mapping[str, Any] | None = None) -> type[Learner]:
    """Any class with `start`, `learn` and `scores`, as a learner that the trial loop can play."""
    abstract = getattr(kind, "__abstractmethods__", ())
    lacking = [name for name in NEEDED if name in abstract or not hasattr(kind, name)]
    if lacking:
        raise InputError(f"{kind.__name__} is no learner: it has no {' or '.join(lacking)} method")
    summary = inspect.cleandoc(kind.__doc__ or "").partition("\n")[0].rstrip(".")
    members = {"kind": kind, "title": kind.__name__, "summary": summary[:1].lower() + summary[1:]}
    return type(kind.__name__, (Adapter,), {**members, "parameters": parameters or {}})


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

    @property
    def files(self) -> list[Path]:
        """Where its code may be, found without running any."""
        if not isinstance(self._place, str):
            return []
        source = self._place.rpartition(":")[0]
        if source.endswith(".py"):
            return [self._folder / expanded(source)]
        module = source.replace(".", "/")
        names = f"{module}.py", f"{module}/__init__.py"
        return [Path(folder, name) for folder in (*sys.path, str(self._folder)) for name in names]

    def _find(self, place: str) -> type:
        source, _, name = place.rpartition(":")
        module = self._load_file(source) if source.endswith(".py") else self._load_module(source)
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        if name not in classes:
            raise InputError(f"{source} has no class {quoted(name)}{suggestion(name, classes)}")
        return vars(module)[name]  # type: ignore[no-any-return]

    def _load_file(self, source: str) -> ModuleType:
        path = self._folder / expanded(source)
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


def can_load(name: str) -> bool:
    return name in LEARNERS or isinstance(name, OwnLearner)


def code_files(names: Iterable[str | None]) -> list[Path]:
    """Those of the user's own learners among these. No output may replace one."""
    return [file for name in names if isinstance(name, OwnLearner) for file in name.files]


def learner_named(name: str) -> type[Learner]:
    if not can_load(name):
        raise InputError(
            f"the recording names the learner {quoted(name, 200)}, and a recording never runs "
            "code; if you trust it, name it again with ",
            Flag("learner"),
            ", or name one of olg's",
        )
    return name.kind if isinstance(name, OwnLearner) else LEARNERS[name]
