"""Saying early that a run will take more than ten minutes, and what would be quicker."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

from tui_olg.base.messages import Flag, Message, Part
from tui_olg.base.progress import ACTIVE, ADVERSARY, COMPARING, PASSIVE, also_listening, roughly
from tui_olg.learning.learners.own import learner_named
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.session.session import Session

# These are in seconds.
LONG_RUN = 600
FIRST_LOOK = 2.5  # after which the pace is taken again each time that the wait has doubled
EARLIEST_WORD = 10  # most learners start far slower than they go on
ONE_LOOK_WILL_DO = 60

STEEPEST_GROWTH = 3  # no learner's time grows faster than the cube of its trials
MOST_FOR_BLEND = 16  # classes, each of which adds to its work

Tell = Callable[[Message], object]


class _Look(NamedTuple):
    seconds: float  # since the task began
    share: float


class Outlook:
    """How long a run will take in all, from a few looks at how far it has come."""

    def __init__(self, now: float) -> None:
        self._started = now
        self._looks = [_Look(0, 0)]
        self._share = 0.0

    def hear(self, share: float, now: float) -> float | None:
        """Returns the seconds in all, whenever there is a new estimate."""
        if share < self._share:  # another pass has begun
            self._started, self._looks = now, [_Look(0, 0)]
        has_moved, self._share = share > self._share, share
        seconds = now - self._started
        if not has_moved or seconds < max(FIRST_LOOK, 2 * self._looks[-1].seconds):
            return None
        self._looks.append(_Look(seconds, share))
        includes_setting_up = len(self._looks) == 2
        if seconds < (ONE_LOOK_WILL_DO if includes_setting_up else EARLIEST_WORD):
            return None
        return max(self._at_its_recent_pace(), self._if_it_keeps_slowing())

    def _at_its_recent_pace(self) -> float:
        """The quicker of the last two, since one slow spell may be a busy machine's."""
        spells = pairwise(self._looks[-3:])
        pace = min(
            (end.seconds - start.seconds) / (end.share - start.share) for start, end in spells
        )
        last = self._looks[-1]
        return last.seconds + pace * (1 - last.share)

    def _if_it_keeps_slowing(self) -> float:
        """With the time as a power of the trials, which again has to hold for two spells."""
        if len(self._looks) < 4:
            return 0
        first, second, last = self._looks[-3:]
        power = min(_power(first, second), _power(second, last), STEEPEST_GROWTH)
        return last.seconds / math.pow(last.share, power)


def _power(before: _Look, after: _Look) -> float:
    return math.log(after.seconds / before.seconds) / math.log(after.share / before.share)


def _watching(tell: Tell, quicker: Callable[[str], list[Part]]) -> AbstractContextManager[None]:
    """`quicker` gives the remedies, for the task that turns out to be long. It is told once."""
    outlooks: dict[str, Outlook] = {}
    has_told = False

    def listen(task: str, share: float | None) -> None:
        nonlocal has_told
        if has_told or share is None or task not in (PASSIVE, ACTIVE, ADVERSARY, COMPARING):
            return
        now = monotonic()
        if task not in outlooks:
            outlooks[task] = Outlook(now)
        seconds = outlooks[task].hear(share, now)
        if seconds and seconds > LONG_RUN:
            has_told = True
            *remedies, last = quicker(task)
            others = (Message(remedy, ", or ") for remedy in remedies)
            tell(Message(f"this will take {roughly(seconds)}. Quicker: ", *others, last))

    return also_listening(listen)


def warning_of_a_long_run(
    session: Session, rival: str | None, tell: Tell, on_screen: bool = False
) -> AbstractContextManager[None]:
    def quicker(task: str) -> list[Part]:
        remedy = _remedy(session, rival, task)
        if on_screen:
            stop = "esc, to stop at this trial"
            return [remedy.keys, stop] if remedy else [stop]
        steps = Flag("steps", placeholder="N")
        return [remedy.option, steps] if remedy else [steps]

    return _watching(tell, quicker)


def warning_of_a_long_comparison(tell: Tell) -> AbstractContextManager[None]:
    fewer = Message("fewer ", Flag("repeats"), " or ", Flag("learners"))
    return _watching(tell, lambda _: [fewer, Flag("steps", placeholder="N")])


class _Remedy(NamedTuple):
    option: Part
    keys: str


def _remedy(session: Session, rival: str | None, task: str) -> _Remedy | None:
    settings = session.settings
    if task == ADVERSARY:
        return _Remedy(Flag("order", "random"), "a random order (O)")
    if task == ACTIVE and not STRATEGIES[settings.strategy].cheap:
        return _Remedy(Flag("strategy", "progress"), "the strategy progress (ctrl+p)")
    if task == ACTIVE:
        return _Remedy(Message("a smaller ", Flag("active")), "passive trials (a)")
    if rival and session.reached(settings.learner) == session.position:
        title = learner_named(rival).title
        return _Remedy(Message("leaving out ", Flag("against")), f"going without {title} (V)")
    if settings.learner in ("vote", "spine"):
        return None
    # Where a run is long, all learners that solve for each trial are about as slow.
    if settings.learner != "blend" and len(session.classes) <= MOST_FOR_BLEND:
        return _switch_to("blend")
    return _switch_to("spine", ", which errs more")


def _switch_to(learner: str, caveat: str = "") -> _Remedy:
    title = learner_named(learner).title
    return _Remedy(Message(Flag("learner", learner), caveat), f"{title} (L){caveat}")
