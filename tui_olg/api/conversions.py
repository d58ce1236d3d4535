"""Between a caller's own vertices, classes and warnings, and olg's names and notes."""

import os
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import wraps
from numbers import Real
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np
from scipy import sparse

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.messages import WARNING_PREFIX, Level, ReadingNote, warning
from tui_olg.base.text import listed, quoted
from tui_olg.files.vertices.described_features import checked_matrix
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph
from tui_olg.graph.names import clean_name, names_of
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners.learner import Tuning
from tui_olg.session.dataset import Dataset
from tui_olg.session.loading import add_features
from tui_olg.session.request import Request
from tui_olg.session.steps import Step, Steps

Component = Literal["largest", "all"] | int
Labels = Mapping[Any, Hashable] | np.typing.ArrayLike
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
LEARNING_KEYWORDS = KernelOptions.declared() | Tuning.declared()
# The options that `read_labels` calls by shorter names.
RENAMED = {
    "label_columns": "columns",
    "label_attribute": "attribute",
    "label_shift": "shift",
    "label_sheet": "sheet",
}


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a function that users call, so that its errors name arguments and not flags."""

    @wraps(function)
    def reworded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except LearnerError as error:
            raise error.__cause__ or error from None
        except InputError as error:
            error.args = (error.message.in_python(RENAMED),)
            raise

    return reworded


def warn_of(notes: Iterable[ReadingNote], depth: int = 3) -> None:
    """`depth` counts the frames up to the user's, leaving out that of `public`."""
    for note in notes:
        if note.level is Level.WARNING:
            text = note.in_python(RENAMED).removeprefix(WARNING_PREFIX)
            warnings.warn(text, stacklevel=depth + 1)


def flags_of(
    keywords: Mapping[str, Any], allowed: Collection[str] = LEARNING_KEYWORDS, **others: Any
) -> dict[str, Any]:
    """The options that a caller gave: a function's other `keywords`, and those that it names."""
    if unknown := [name for name in keywords if name not in allowed]:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    return {name: value for name, value in {**keywords, **others}.items() if value is not None}


def class_keys(classes: Iterable[Hashable]) -> dict[str, Hashable]:
    """The caller's own classes, by olg's names for them."""
    distinct = dict.fromkeys(classes)
    return dict(zip(names_of(distinct), distinct, strict=True))


def require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise TypeError(
            "expected a tui_olg.Graph; see read_graph, Graph.from_edges and Graph.from_networkx"
        )


def dataset_of(
    graph: Graph, given: Mapping[Any, Hashable], component: str, features: Any = None
) -> Dataset:
    names = {label: name for name, label in class_keys(given.values()).items()}
    by_name = {graph.names[position_of(graph, key)]: names[label] for key, label in given.items()}
    own_file = graph.origin.path
    dataset = Dataset(graph, component, by_name, inputs=[Path(own_file)] if own_file else [])
    dataset.note_reading(own_file or "", graph.origin.options)
    dataset.notes = [warning(note) for note in dataset.notes if component == "largest"]
    if isinstance(features, str | os.PathLike):
        add_features(dataset, os.fspath(features), Request())
    elif features is not None:
        _add_features(dataset, features)
    return dataset


def _add_features(dataset: Dataset, given: Any) -> None:
    """A matrix has its rows in the order of `graph.vertices`. A data frame or a dict names them."""
    graph = dataset.whole
    if hasattr(given, "iloc"):
        given = dict(zip(given.index, given.to_numpy(), strict=True))
    if isinstance(given, Mapping):
        rows = {position_of(graph, vertex): row for vertex, row in given.items()}
        if lacking := [name for at, name in enumerate(graph.names) if at not in rows]:
            raise InputError(f"there are no features for {listed(lacking)}")
        given = [rows[at] for at in range(len(graph))]
    try:
        array = given if sparse.issparse(given) else np.asarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the features are not a table of numbers: {error}") from None
    matrix, notes = checked_matrix(array, InputError)
    if matrix.shape[0] != len(graph):
        raise InputError(
            f"the features need a row for each of the {len(graph):,} vertices, "
            f"and have {matrix.shape[0]:,}"
        )
    dataset.whole_features = Features(matrix)
    dataset.notes += notes


def present(graph: Graph, labels: Any, declared: Iterable[Hashable] = ()) -> dict[Any, Hashable]:
    """By vertex, without None, NaN and pandas' NA. An array is in the order of `graph.vertices`."""
    require_graph(graph)
    if labels is not None and not hasattr(labels, "items"):
        cells = labels.tolist() if hasattr(labels, "tolist") else list(labels)
        if np.shape(cells) != (len(graph),):
            raise InputError(
                f"the labels need one entry for each of the {len(graph):,} vertices, "
                f"and have the shape {np.shape(cells)}"
            )
        labels = dict(zip(graph.vertices, cells, strict=True))
    items = () if labels is None else labels.items()
    # NaN is not equal to itself, and NA == NA is NA, which has no truth value.
    given = {
        key: label.item() if isinstance(label, np.generic) else label
        for key, label in items
        if label is not None and isinstance(same := label == label, bool | np.bool_) and same
    }
    classes = set(given.values())
    negative = {label for label in classes if isinstance(label, Real) and label < 0}
    if len(classes) > 2 and negative.difference(declared) == negative == {-1}:
        raise InputError(
            "is -1 a class? If it means no label, as in scikit-learn, put None in its place; "
            "if it is a class, write it as '-1'"
        )
    return given


def position_of(graph: Graph, vertex: Hashable) -> int:
    position = graph.key_positions.get(vertex)
    return graph.position(clean_name(str(vertex))) if position is None else position


def steps_of(dataset: Dataset, vertices: Iterable[Hashable]) -> Steps:
    """Trials on these vertices, with their own labels."""
    whole, steps = dataset.whole, []
    for vertex in vertices:
        name = whole.names[position_of(whole, vertex)]
        if name not in dataset.labels or name not in dataset.graph.positions:
            raise InputError(f"{quoted(name)} has no label, or is outside the component in use")
        steps.append(Step(dataset.graph.positions[name], dataset.labels[name]))
    return Steps.of(steps)
