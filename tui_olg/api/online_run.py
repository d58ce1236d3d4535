"""The public `Run`."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np

from tui_olg.api import conversions
from tui_olg.api.conversions import Component, Labels, flags_of, present, public, warn_of
from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.base.text import counted, quoted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.graph import Graph, describe_size
from tui_olg.graph.names import clean_name, names_of
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.trial import Outcome
from tui_olg.session.opening import open_labelling
from tui_olg.session.readouts.measures import final_bound
from tui_olg.session.request import Request
from tui_olg.session.saving import export_predictions
from tui_olg.session.settings import one_variant
from tui_olg.session.steps import LabelQuestion


@dataclass(frozen=True)
class Trial:
    """One finished trial. `score` is g[vertex] before the update, and `norm_sq` is ‖g‖² after."""

    vertex: Any
    label: Any
    prediction: Any
    score: float
    mistake: bool
    active: bool
    norm_sq: float | None


class Run:
    """A learner on a graph, to which you give the labels one at a time.

    `labels` are known from the start, and are not trials. With `record`, every change is on disk
    before its call returns, and an existing recording is resumed. An option left as None takes
    the recording's value, or else `olg run`'s default. Other keywords are the kernel's or the
    learner's options. The default learner is N-Proj, or 1-Proj where a kernel's option is given.
    """

    @public
    def __init__(
        self,
        graph: Graph,
        classes: Iterable[Hashable] = (),
        learner: str | type | None = None,
        *,
        strategy: str | None = None,
        positive: Hashable | None = None,
        component: Component | None = None,
        seed: int | None = None,
        labels: Labels | None = None,
        features: Any = None,
        record: str | os.PathLike[str] | None = None,
        changed: bool = False,
        **options: float | bool | None,
    ) -> None:
        flags = flags_of(
            options, strategy=strategy, positive=positive, seed=seed, component=component
        )
        if learner is not None:
            flags |= one_variant(learner)
        declared = list(dict.fromkeys(classes))
        given = present(graph, labels, declared)
        self._class_keys = conversions.class_keys([*declared, *given.values()])

        request = Request(
            record=None if record is None else Path(record),
            changed=changed,
            flags=flags,
            on_screen=False,
            labelling=True,
            classes=tuple(names_of(declared)),
        )
        own = partial(conversions.dataset_of, graph, given, features=features)
        self._session = open_labelling(request, own)
        self._suggested: int | None = None
        self._batch: set[int] = set()
        warn_of(self._session.dataset.notes)

    @public
    def suggest(self) -> Any:
        """The vertex that an active trial would ask, or None if none is left."""
        self._suggested = self._session.suggest()
        return self._vertex(self._suggested)

    @public
    def questions(self, count: int) -> list[Any]:
        """A varied batch of vertices to ask next. To `learn` them makes active trials."""
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"the number of questions is a whole number from 0, not {count!r}")
        vertices = self._session.questions(int(count))
        self._batch = set(vertices)
        return list(map(self._vertex, vertices))

    @public
    def predict(self, vertex: Hashable) -> Any:
        """The class that a trial on this vertex would predict now."""
        return self._class(self._session.catch_up().guess(self._position(vertex))[0])

    @public
    def learn(self, vertex: Hashable, label: Hashable) -> Trial:
        """Play a trial. It is active if `suggest` has just named this vertex."""
        session = self._session
        position = self._position(vertex)
        spot_check = session.asked == LabelQuestion(position, spot_check=True)
        active = (position == self._suggested or position in self._batch) and not spot_check
        session.answer(LabelQuestion(position, active, spot_check), self._name(label))
        self._suggested = None
        self._batch.discard(position)
        return self._trial(session.catch_up().outcomes[session.position - 1])

    @public
    def correct(self, vertex: Hashable, label: Hashable) -> None:
        """Replace an earlier label, and play the run again."""
        self._session.correct(self._position(vertex), self._name(label))

    @public
    def skip(self, vertex: Hashable) -> None:
        """Never suggest this vertex."""
        position = self._position(vertex)
        self._session.skip(position)
        self._batch.discard(position)
        if position == self._suggested:
            self._suggested = None

    @public
    def add_class(self, label: Hashable) -> None:
        self._session.add_class(str(label))
        self._class_keys[clean_name(str(label))] = label

    @public
    def undo(self) -> None:
        """Take back the last `learn`, `correct`, `skip` or `add_class`."""
        self._session.undo()
        self._suggested = None

    @public
    def spot_check(self) -> Any:
        """An unlabelled vertex at random, or None. To `learn` it next counts towards `accuracy`."""
        return self._vertex(self._session.spot_check())

    @property
    @public
    def accuracy(self) -> Accuracy | None:
        """(share, low, high, checks) over the spot checks, with a 95% interval; None before any."""
        return Accuracy.of(*self._session.play_again().spot_checks())

    @property
    @public
    def mistakes(self) -> int:
        return self._session.play_again().mistakes()

    @property
    @public
    def bound(self) -> float | None:
        """The most passive mistakes that the learner's theorem allows, or None if it has none."""
        return final_bound(self._session)

    @property
    @public
    def trials(self) -> list[Trial]:
        return list(map(self._trial, self._session.play_again().outcomes()))

    @property
    def vertices(self) -> tuple[Any, ...]:
        """Those in use, in the order of the rows of `scores` and `probabilities`."""
        return self._session.graph.vertices

    @property
    def classes(self) -> tuple[Any, ...]:
        """In the order of the columns of `scores` and `probabilities`."""
        return tuple(map(self._class, range(len(self._session.classes))))

    @public
    def scores(self) -> Floats:
        """g, with a row for each vertex and a column for each class. Two classes have −g and g."""
        scores = self._session.catch_up().scores()
        return np.hstack([-scores, scores]) + 0.0 if scores.shape[1] == 1 else scores.copy()

    @public
    def probabilities(self) -> Floats:
        """Each class's chance at each vertex. It warns where the labels cannot calibrate them."""
        found = self._session.probabilities()
        warn_of([warning(found.caveat)] if found.caveat else [])
        return found.chances.copy()

    @public
    def predictions(self) -> dict[Any, Any]:
        """The class of each vertex in use, or None where no label can reach it."""
        predicted = map(self._class, self._session.predictions().tolist())
        return dict(zip(self._session.graph.vertices, predicted, strict=True))

    @public
    def export(
        self, path: str | os.PathLike[str], *, force: bool = False, probabilities: bool = False
    ) -> None:
        """Write every vertex's prediction, score and label, whole or not at all."""
        export_predictions(self._session, Path(path), force, probabilities)

    def close(self) -> None:
        """Let go of the recording, so that another run may take it up."""
        if self._session.journal:
            self._session.journal.close()

    def __repr__(self) -> str:
        """It plays no trial, so it is quick and cannot fail."""
        session = self._session
        size = describe_size(len(session.graph), session.graph.edge_count)
        parts = [
            f"{session.learner.title} on {size}",
            counted(len(session.classes), "class", "classes"),
            counted(session.trial_count, "trial"),
        ]
        if session.given:
            parts.append(counted(session.given, "known label"))
        if session.journal:
            parts.append(f"recorded in {session.journal.path}")
        return f"<Run: {', '.join(parts)}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _position(self, vertex: Hashable) -> int:
        whole, graph = self._session.dataset.whole, self._session.graph
        name = whole.names[conversions.position_of(whole, vertex)]
        if name not in graph.positions:
            raise InputError(
                f"{quoted(name)} is outside the component in use; try component='all' with a ridge"
            )
        return graph.positions[name]

    def _vertex(self, position: int | None) -> Any:
        return None if position is None else self._session.graph.vertices[position]

    def _name(self, label: Hashable) -> str:
        names = (name for name, key in self._class_keys.items() if key == label)
        return next(names, clean_name(str(label)))

    def _class(self, label: int) -> Any:
        name = self._session.classes.names[label]
        return None if label == UNKNOWN else self._class_keys.get(name, name)

    def _trial(self, outcome: Outcome) -> Trial:
        vertex, label, active = outcome.move
        return Trial(
            vertex=self._vertex(vertex),
            label=self._class(label),
            prediction=self._class(outcome.prediction),
            score=outcome.score,
            mistake=outcome.mistake,
            active=active,
            norm_sq=outcome.norm_sq,
        )
