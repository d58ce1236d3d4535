"""The verdict on a labelled graph, in the words that `olg bounds` and the screen share."""

from collections.abc import Iterator
from typing import NamedTuple

from tui_olg.base.text import counted, quoted
from tui_olg.learning.theorems import Baselines
from tui_olg.session.readouts.figures import Promise, whole

FEWEST_LABELS = 20  # for a measured error
MOST_NAMED, LONGEST_NAME = 3, 24


class Verdict(NamedTuple):
    """How well a graph's links predict its labels. `guarantees` are by the learner's title."""

    baselines: Baselines
    measured_error: float | None
    guarantees: dict[str, Promise]
    costliest: list[str]

    def sentences(self) -> list[str]:
        if not self.baselines.labelled:
            return ["There are no labels, so there is no error to measure and no guarantee."]
        if not self.baselines.majority_error:
            return ["Every label is the same, so there is nothing to learn."]
        return [self._measured(), " ".join(self._guaranteed()), *self._first_to_check()]

    def _measured(self) -> str:
        if self.measured_error is None:
            labels = counted(self.baselines.labelled, "label")
            return f"Too few labels to measure an error: {labels}, and it needs {FEWEST_LABELS}."
        return (
            f"By the links alone, half the labels predict the rest with {self.measured_error:.1%} "
            f"wrong, against {self.baselines.majority_error:.1%} for always guessing the largest "
            "class."
        )

    def _guaranteed(self) -> Iterator[str]:
        telling = [each for each in self.guarantees.items() if not each[1].is_vacuous]
        if telling:
            (title, first), *others = telling
            noun = "mistake" if whole(first.mistakes) == "1" else "mistakes"
            more = "".join(f" and {other} at most {promise}" for other, promise in others)
            yield (
                f"In any order of these {first.trials:,} labels, {title} makes at most {first} "
                f"{noun}{more}, against the majority's {first.majority_mistakes:,}."
            )
        vacuous = [f"{title}'s" for title, found in self.guarantees.items() if found.is_vacuous]
        if vacuous:
            are = "guarantee is" if len(vacuous) == 1 else "guarantees are"
            yield f"{' and '.join(vacuous)} {are} vacuous here."

    def _first_to_check(self) -> Iterator[str]:
        if names := ", ".join(quoted(name, LONGEST_NAME) for name in self.costliest[:MOST_NAMED]):
            yield f"First to check, as they cost the guarantee most: {names}."
