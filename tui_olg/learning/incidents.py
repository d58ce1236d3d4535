"""When a run's error rate changed, and whether the log changed with it.

A learner's mistakes are not independent: one wrong label throws it for some trials, so a few slips
that fall close together by chance look like an incident. A rise is therefore proposed by the
mistakes, and has to be borne out by the surprises, of which a wrong label makes only one.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.change_points import boundaries, evidence_of_rise, pruned, running_count
from tui_olg.learning.trial import NO_TRIAL, Outcomes, previous_visits

# A boundary must multiply the likelihood by n·e^EVIDENCE, as about n places could hold one.
EVIDENCE = 3.5
MORE_FOR_ALERT = 1.5  # since a followed log gets a new chance of a false alarm at every row
LEAD_IN = 50  # trials before a burst, among which its cause may be
FEWEST_ECHOES, ECHOES_A_SURPRISE = 3, 4  # in a burst that one trial set off


class Stretch(NamedTuple):
    """Trials `first` to `last`, counted from 1."""

    first: int
    last: int
    mistakes: int

    @property
    def rate(self) -> float:
        return self.mistakes / (self.last - self.first + 1)


class Change(NamedTuple):
    """The error rate `before` this trial, and from it on."""

    trial: int
    before: float
    after: float

    @property
    def is_rise(self) -> bool:
        return self.after > self.before


class Burst(NamedTuple):
    """Mistakes that the learner made because of one trial's label, while the log was steady."""

    cause: int
    stretch: Stretch


class Incidents(NamedTuple):
    """The `stretches` of steady rate begin with the one before the first rise, if there is one."""

    stretches: tuple[Stretch, ...] = ()
    bursts: tuple[Burst, ...] = ()
    alarming: frozenset[int] = frozenset()  # the trials of the rises that are worth an alert

    @property
    def rises(self) -> list[Stretch]:
        return [later for one, later in pairwise(self.stretches) if later.rate > one.rate]

    @property
    def changes(self) -> list[Change]:
        pairs = pairwise(self.stretches)
        return [Change(later.first, one.rate, later.rate) for one, later in pairs]


def find_incidents(outcomes: Outcomes) -> Incidents:
    """Falls before the first rise are the learner learning, and are left out."""
    made = running_count(outcomes.mistake)
    needed = math.log(len(made)) + EVIDENCE
    ends = boundaries(made, needed)
    if not _rises(made, ends):
        return Incidents()
    surprising = surprises(outcomes)
    surprised = running_count(surprising)

    def evidence_at(at: int) -> float:
        return evidence_of_rise(surprised, *ends[at - 1 : at + 2])

    bursts: dict[int, Burst] = {}
    while rises := _rises(made, ends):
        at = min(rises, key=evidence_at)
        if evidence_at(at) >= needed:
            break
        stretch = _stretch(made, ends[at], ends[at + 1])
        if cause := _cause_of(stretch, outcomes, surprising):
            bursts[cause] = Burst(cause, stretch)
        is_followed_by_fall = at + 2 < len(ends) and at + 1 not in rises
        if is_followed_by_fall and -evidence_at(at + 1) < needed:
            del ends[at + 1]
        del ends[at]
        ends = pruned(made, ends, needed)
    told = ends[rises[0] - 1 :] if rises else []
    stretches = tuple(_stretch(made, start, end) for start, end in pairwise(told))
    alarming = (ends[at] + 1 for at in rises if evidence_at(at) >= needed + MORE_FOR_ALERT)
    return Incidents(stretches, tuple(sorted(bursts.values())), frozenset(alarming))


def surprises(outcomes: Outcomes) -> Mask:
    """The trials that tell of the log, rather than of the state that the learner is in.

    A vertex that returns is a surprise if its label is neither of its last two. A new vertex is
    one if the learner gets it wrong, unless by guessing a class that only one trial has had.
    """
    labels, last = outcomes.label, previous_visits(outcomes.vertex)
    last_but_one = np.where(last == NO_TRIAL, NO_TRIAL, last[last])
    label_at = np.append(labels, UNKNOWN)  # the last is that of NO_TRIAL
    is_unusual = (labels != label_at[last]) & (labels != label_at[last_but_one])
    members = np.bincount(labels, minlength=outcomes.prediction.max() + 1)
    is_misled = members[outcomes.prediction] == 1
    return np.asarray(np.where(last == NO_TRIAL, outcomes.mistake & ~is_misled, is_unusual))


def _stretch(made: Ints, start: int, end: int) -> Stretch:
    return Stretch(start + 1, end, int(made[end] - made[start]))


def _rises(made: Ints, ends: list[int]) -> list[int]:
    """The places among the `ends` at which the rate rises."""
    rates = np.diff(made[ends]) / np.maximum(1, np.diff(ends))
    return [at for at in range(1, len(rates)) if rates[at] > rates[at - 1]]


def _cause_of(stretch: Stretch, outcomes: Outcomes, surprising: Mask) -> int | None:
    """The last surprise before the echoes began, if they are most of the stretch's mistakes.

    An echo is a mistake that is no surprise. The cause is likeliest to have the label they guess.
    """
    start, end = stretch.first - 1, stretch.last
    echoes = start + np.flatnonzero(outcomes[start:end].mistake & ~surprising[start:end])
    if len(echoes) < FEWEST_ECHOES:
        return None
    earliest = max(0, start - LEAD_IN)
    suspects = earliest + np.flatnonzero(surprising[earliest : echoes[0]])
    if not len(suspects):
        return None
    guessed = np.bincount(outcomes.prediction[echoes]).argmax()
    likeliest = suspects[outcomes.label[suspects] == guessed]
    cause = int(likeliest[-1] if len(likeliest) else suspects[-1])
    others = surprising[start:end].sum() - (cause >= start)
    return cause + 1 if len(echoes) >= ECHOES_A_SURPRISE * others else None
