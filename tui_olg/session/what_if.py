"""The same trials under other edits to the graph, and the figures that those move."""

from tui_olg.base.errors import InputError
from tui_olg.base.text import vertex_count
from tui_olg.graph.edits import NO_EDITS, Edits
from tui_olg.graph.names import sorted_names
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import NO_STEPS, Steps

DIGITS = 3


class Twin(Session):
    """An exploration's steps under other edits, and perhaps other settings."""

    def __init__(
        self,
        source: Exploration,
        edits: Edits,
        settings: Settings | None = None,
        steps: Steps | None = None,
    ) -> None:
        """`steps` are to stand for the source's own."""
        self.dataset = dataset = source.dataset.edited(edits)
        _check_same_vertices(source.dataset, dataset)
        self._source = source
        self._copied = source.steps if steps is None else steps
        self._take_labels()
        truth = dataset.in_use(dataset.edited_labels)
        own_steps = self.relabelled(self._copied)
        super().__init__(dataset, settings or source.settings, self.class_names, truth, own_steps)
        self.given = source.given
        self._change(position=source.position)

    def _take_labels(self) -> None:
        """The oracle and the classes. A class that the edits empty goes, unless that leaves one."""
        source, listed = self._source, self._source.listed or NO_STEPS
        self.oracle = source.unedited_oracle | self.dataset.relabelled
        before = {*source.oracle.values(), *listed.label_names()}
        after = {*self.oracle.values(), *self.relabelled(listed).label_names()}
        emptied = before - after - {source.settings.positive}
        names = {*source.class_names, *after}
        kept = names - emptied
        self.class_names = list(sorted_names(kept if len(kept) > 1 else names))

    def relabelled(self, steps: Steps) -> Steps:
        """Steps of the source, with the labels that they have here."""
        edited_there = self._source.dataset.relabelled
        by_oracle = {
            vertex: self.oracle[vertex] for vertex in edited_there if vertex in self.oracle
        }
        unedited = steps.relabelled(by_oracle).with_listed_labels(edited_there)
        return unedited.relabelled(self.dataset.relabelled)

    def keep_up(self) -> None:
        """Take over the steps, the position and the settings that the source has now."""
        source = self._source
        unchanged = self._copied.shared_start(source.steps)
        new = self.relabelled(source.steps[unchanged:])
        self._copied = source.steps
        self._change(steps=self.steps[:unchanged] + new, position=source.position)
        has_new_class = not set(new.label_names()) <= set(self.class_names)
        if has_new_class or self.settings != source.settings:
            self._take_labels()
            self._adopt(source.settings)


def _check_same_vertices(before: Dataset, after: Dataset) -> None:
    if after.graph.names == before.graph.names:
        return
    if left := set(before.graph.names) - set(after.graph.names):
        raise InputError(
            f"that would split the graph, and cut off {vertex_count(len(left))}; "
            "link the two sides elsewhere first"
        )
    raise InputError("that would bring in vertices from outside the component in use")


def has_unedited_twin(session: Session) -> bool:
    """Whether there are edits, and they keep the vertices in use."""
    dataset = session.dataset
    return bool(dataset.edits) and dataset.unedited.graph.names == session.graph.names


def _pairs(before: GraphReport, after: GraphReport) -> dict[str, tuple[str, str]]:
    """Each figure that applies on either side."""
    earlier = before.key_figures(DIGITS)
    return {
        name: (earlier[name] or "n/a", now or "n/a")
        for name, now in after.key_figures(DIGITS).items()
        if earlier[name] or now
    }


def changes(before: GraphReport, after: GraphReport, with_unmoved: bool = False) -> list[str]:
    """As in "cut 1 → 2"."""
    pairs = _pairs(before, after).items()
    return [f"{name} {then} → {now}" for name, (then, now) in pairs if with_unmoved or then != now]


def summary(session: Exploration, with_mistakes: bool) -> list[str]:
    """The edits and what they did, in lines."""
    lines = [f"edited: {session.dataset.edits}"] if session.dataset.edits else []
    if has_unedited_twin(session):
        before = Twin(session, NO_EDITS)
        moved = changes(GraphReport(before), GraphReport(session), with_unmoved=True)
        if with_mistakes:
            moved.append(f"mistakes {before.mistakes():,} → {session.mistakes():,}")
        lines.append(", ".join(moved))
    return lines
