"""When a run went wrong, and in which of its trials. `wrong` has a flag for each trial."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask

EVIDENCE = 3.5  # beyond log n. It keeps false alarms rare even if a live log is checked at each row
WINDOW_GROWTH, WINDOW_OVERLAP = 1.5, 4  # from one size to the next; windows over each mistake


class Stretch(NamedTuple):
    """Trials `first` to `last`, counted from 1."""

    first: int
    last: int
    mistakes: int

    @property
    def rate(self) -> float:
        return self.mistakes / (self.last - self.first + 1)


class ValueGroup(NamedTuple):
    value: str
    trials: int
    mistakes: int


def by_value(values: Sequence[str], wrong: Mask) -> list[ValueGroup]:
    """The trials that share each value, the highest error rate first."""
    mistakes = Counter(compress(values, wrong.tolist()))
    groups = (ValueGroup(value, count, mistakes[value]) for value, count in Counter(values).items())
    return sorted(groups, key=lambda group: (-group.mistakes / group.trials, -group.trials))


def stretches(wrong: Mask) -> list[Stretch]:
    """The stretches of steady error rate, from the one before the first rise. With no rise, none.

    Mistakes are taken as independent, at a rate that is constant within a stretch. A boundary
    must multiply the likelihood by n·e^EVIDENCE, since about n places could hold one by chance.
    Boundaries are proposed in pairs, as in circular binary segmentation, since a short burst is
    lost on either side of a single split. Falls before the first rise are the learner learning.
    """
    made = np.concatenate([[0], np.cumsum(wrong)])
    needed = math.log(len(made)) + EVIDENCE
    ends = _pruned(made, _proposed(made, np.flatnonzero(wrong), needed), needed)
    found = [Stretch(start + 1, end, int(made[end] - made[start])) for start, end in pairwise(ends)]
    rises = (at for at, (one, later) in enumerate(pairwise(found)) if later.rate > one.rate)
    return found[next(rises, len(found)) :]


def _likelihood(mistakes: Ints, trials: Ints | int) -> Floats:
    """The logarithm of pᵐ(1 − p)ⁿ⁻ᵐ, at p = m/n."""

    def x_log_x(x: Ints | int) -> Floats:
        return np.asarray(x * np.log(np.maximum(x, 1)))

    return x_log_x(mistakes) + x_log_x(trials - mistakes) - x_log_x(trials)


def _best(made: Ints, start: int, end: int, firsts: Ints, lasts: Ints) -> tuple[float, int, int]:
    """Which of these windows gains most by a rate of its own within start:end, and how much."""
    inside, length = made[lasts] - made[firsts], lasts - firsts
    mistakes, trials = made[end] - made[start], end - start
    apart = _likelihood(inside, length) + _likelihood(mistakes - inside, trials - length)
    at = apart.argmax()
    return float(apart[at] - _likelihood(mistakes, trials)), int(firsts[at]), int(lasts[at])


def _proposed(made: Ints, places: Ints, needed: float) -> list[int]:
    """Cut out the most unusual window, and go on within each part.

    Windows run from one mistake to another, and longer ones are tried at fewer places.
    """
    ends, parts = {0, len(made) - 1}, [(0, len(made) - 1)]
    while parts:
        start, end = parts.pop()
        own, windows, size = places[made[start] : made[end]], [(0.0, start, end)], 2
        while size <= len(own):
            stride = 1 + size // WINDOW_OVERLAP
            firsts, lasts = own[: len(own) - size + 1 : stride], own[size - 1 :: stride] + 1
            windows.append(_best(made, start, end, firsts, lasts))
            size = int(size * WINDOW_GROWTH)
        if len(own):
            windows.append(_best_split(made, start, end))
        gain, first, last = max(windows)
        if gain >= needed:
            ends |= {first, last}
            parts += pairwise(sorted({start, first, last, end}))
    return sorted(ends)


def _best_split(made: Ints, start: int, end: int) -> tuple[float, int, int]:
    """The likeliest single boundary, which always lies beside a mistake."""
    places = start + np.flatnonzero(np.diff(made[start : end + 1], n=2)) + 1
    if not len(places):
        return 0.0, start, end
    return _best(made, start, end, np.full_like(places, start), places)


def _pruned(made: Ints, ends: list[int], needed: float) -> list[int]:
    """Move each boundary to its best place between its neighbours, or drop it if that is weak."""
    at = 1
    while at < len(ends) - 1:
        gain, _, place = _best_split(made, ends[at - 1], ends[at + 1])
        if gain >= needed and place == ends[at]:
            at += 1
        else:
            ends[at : at + 1] = [place] if gain >= needed else []
            at = max(1, at - 1)
    return ends
