"""A learner that follows a session's steps, and what has been worked out from it."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar, cast

from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.trial import Move
from tui_olg.session.steps import Step

Found = TypeVar("Found")


class Follower:
    def __init__(self, loop: TrialLoop) -> None:
        self.loop = loop
        self.agreed = 0  # how many of the session's steps it has played as they now stand
        self._found_at: object = None
        self._found: dict[Hashable, object] = {}

    def bring_to(self, position: int, steps: Sequence[Step]) -> TrialLoop:
        self.loop.seek(min(position, self.agreed))
        if self.agreed < position:
            label_of = self.loop.setup.classes.label
            behind = steps[self.agreed : position]
            try:
                self.loop.play([Move(at.vertex, label_of(at.label), at.active) for at in behind])
            finally:  # playing may be stopped midway
                self.agreed = self.loop.position
        return self.loop

    def kept(self, key: Hashable, work: Callable[[], Found]) -> Found:
        """The result of `work`, computed once for each state of the trials."""
        loop = self.loop
        state = loop.outcomes[loop.position - 1] if loop.position else loop
        if self._found_at is not state:
            self._found_at, self._found = state, {}
        if key not in self._found:
            self._found[key] = work()
        return cast("Found", self._found[key])
