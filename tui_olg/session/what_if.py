"""The same trials under other edits to the graph, and the figures that those move."""

from tui_olg.base.arrays import shared_start
from tui_olg.base.errors import InputError
from tui_olg.base.text import vertex_count
from tui_olg.graph.edits import NO_EDITS, Edits
from tui_olg.graph.names import sorted_names
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.figures import marked
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import Step, relabelled

DIGITS = 3


class Twin(Session):
    """An exploration's steps under other edits, and perhaps other settings."""

    def __init__(self, source: Exploration, edits: Edits, settings: Settings | None = None) -> None:
        dataset = source.dataset.edited(edits)
        if dataset.graph.names != source.graph.names:
            left = len(set(source.graph.names) - set(dataset.graph.names))
            raise InputError(
                f"that would split the graph, and cut off {vertex_count(left)}; "
                "link the two sides elsewhere first"
                if left
                else "that would bring in vertices from outside the component in use"
            )
        self._source, self._copied = source, list(source.steps)
        self.dataset = dataset
        self._take_labels()
        steps = self.relabelled(source.steps)
        super().__init__(dataset, settings or source.settings, self.class_names, self.oracle, steps)
        self.given, self.position = source.given, source.position

    def _take_labels(self) -> None:
        """The oracle and the classes. A class that the edits empty goes, unless that leaves one."""
        source, listed = self._source, self._source.listed or []
        self.oracle = {**source.unedited_oracle, **self.dataset.relabelled}
        before = {*source.oracle.values(), *(step.label for step in listed)}
        after = {*self.oracle.values(), *(step.label for step in self.relabelled(listed))}
        emptied = before - after - {source.settings.positive}
        names = {*source.class_names, *after}
        kept = names - emptied
        self.class_names = list(sorted_names(kept if len(kept) > 1 else names))

    def relabelled(self, steps: list[Step]) -> list[Step]:
        """Steps of the source, with the labels that they have here."""
        edited = self._source.dataset.relabelled

        def unedited(step: Step) -> Step:
            if step.vertex not in edited or step.chosen == "label":
                return step
            return step._replace(label=step.as_listed or self.oracle.get(step.vertex, step.label))

        return relabelled(map(unedited, steps), self.dataset.relabelled)

    def keep_up(self) -> None:
        """Take over the steps, the position and the settings that the source has now."""
        source = self._source
        first = shared_start(self._copied, source.steps)
        self.replace_steps(first, self.relabelled(source.steps[first:]))
        self._copied, self.position = list(source.steps), source.position
        labels = {step.label for step in self.steps[first:]}
        if self.settings != source.settings or not labels <= set(self.class_names):
            self._take_labels()
            self._adopt(source.settings)


def has_unedited_twin(session: Session) -> bool:
    """Whether there are edits, and they keep the vertices in use."""
    dataset = session.dataset
    return bool(dataset.edits) and dataset.unedited.graph.names == session.graph.names


def changes(before: GraphReport, after: GraphReport) -> list[str]:
    """As in "cut 1 → 2", for each figure that applies on either side."""
    pairs = {name: (before.key_figures[name], now) for name, now in after.key_figures.items()}
    return [
        f"{name} {marked(then, DIGITS)} → {marked(now, DIGITS)}"
        for name, (then, now) in pairs.items()
        if then or now
    ]


def summary(session: Exploration, with_mistakes: bool) -> list[str]:
    """The edits and what they did, in lines."""
    lines = [f"edited: {session.dataset.edits}"] if session.dataset.edits else []
    if has_unedited_twin(session):
        before = Twin(session, NO_EDITS)
        moved = changes(GraphReport(before), GraphReport(session))
        if with_mistakes:
            moved.append(f"mistakes {before.mistakes():,} → {session.mistakes():,}")
        lines.append(", ".join(moved))
    return lines
