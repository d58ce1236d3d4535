"""The figures that an edit to the graph moves, before and after."""

from functools import cached_property

from tui_olg.session.base import Session
from tui_olg.session.lesson import Lesson
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import Figure, kernel_ceiling, marked

DIGITS = 3


class KeyFigures:
    """It takes what it needs from the session at once, so that another thread can measure."""

    def __init__(self, session: Session) -> None:
        self._structure = session.dataset.structure
        self._labels, self._classes = session.labels(), session.classes
        self._cuts = measures.cut_readout(session)

    @cached_property
    def by_name(self) -> dict[str, Figure | None]:
        """`bound` is the cut-size bound, and `guarantee` is N-Proj's."""
        structure, cuts = self._structure, self._cuts
        lambda2 = measures.lambda2_figure(structure)
        ceiling = kernel_ceiling(lambda2, measures.diameter_figure(structure))
        sizes = [cut.cut_size for cut in cuts.cuts]
        sides = min(2, len(sizes))  # with a cut for each class, every edge is in two
        guarantee = structure.guarantee(self._labels, self._classes)
        return {
            "cut": Figure(sum(sizes) / sides) if sizes else None,
            "λ₂": lambda2,
            "bound": None if cuts.why_no_bound else cuts.bound(ceiling),
            "guarantee": Figure(guarantee.mistakes, guarantee.exact) if guarantee else None,
        }


def changes(before: KeyFigures, after: KeyFigures) -> list[str]:
    """As in "cut 1 → 2", for each figure that applies on either side."""
    pairs = {name: (before.by_name[name], now) for name, now in after.by_name.items()}
    return [
        f"{name} {marked(then, DIGITS)} → {marked(now, DIGITS)}"
        for name, (then, now) in pairs.items()
        if then or now
    ]


def summary(lesson: Lesson, with_mistakes: bool) -> list[str]:
    """The edits and what they did, in lines. Nothing is compared if the vertices have changed."""
    lines = [f"edited: {lesson.edits}"] if lesson.edits else []
    if before := lesson.before_edits():
        moved = changes(KeyFigures(before), KeyFigures(lesson))
        if with_mistakes:
            moved.append(f"mistakes {before.mistakes():,} → {lesson.mistakes():,}")
        lines.append(", ".join(moved))
    return lines
