"""Where the rate of some independent flags changes, if it is constant in between.

`made` is their running count, from 0. `ends` bound the stretches, from 0 to the number of trials.
`needed` is the least logarithm of the factor by which a boundary must multiply the likelihood.
"""

from itertools import pairwise

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask

WINDOW_GROWTH, WINDOW_OVERLAP = 1.5, 4  # from one size to the next; windows over each flag


def running_count(flags: Mask) -> Ints:
    return np.concatenate([[0], np.cumsum(flags)])


def boundaries(made: Ints, needed: float) -> list[int]:
    """The `ends`. They are proposed in pairs, as in circular binary segmentation, since a short
    stretch is lost on either side of a single split.
    """
    return pruned(made, _proposed(made, needed), needed)


def evidence_of_rise(made: Ints, start: int, place: int, end: int) -> float:
    """What a boundary at `place` adds to the log-likelihood of start:end, negated for a fall."""
    gain, _, _ = _best(made, start, end, np.array([start]), np.array([place]))
    before = (made[place] - made[start]) / (place - start)
    after = (made[end] - made[place]) / (end - place)
    return gain if after > before else -gain


def _likelihood(flags: Ints, trials: Ints | int) -> Floats:
    """The logarithm of pᵐ(1 − p)ⁿ⁻ᵐ, at p = m/n."""

    def x_log_x(x: Ints | int) -> Floats:
        return np.asarray(x * np.log(np.maximum(x, 1)))

    return x_log_x(flags) + x_log_x(trials - flags) - x_log_x(trials)


def _best(made: Ints, start: int, end: int, firsts: Ints, lasts: Ints) -> tuple[float, int, int]:
    """Which of these windows gains most by a rate of its own within start:end, and how much."""
    inside, length = made[lasts] - made[firsts], lasts - firsts
    flags, trials = made[end] - made[start], end - start
    apart = _likelihood(inside, length) + _likelihood(flags - inside, trials - length)
    at = apart.argmax()
    return float(apart[at] - _likelihood(flags, trials)), int(firsts[at]), int(lasts[at])


def _proposed(made: Ints, needed: float) -> list[int]:
    """Cut out the most unusual window, and go on within each part."""
    places = np.flatnonzero(np.diff(made))
    ends, parts = {0, len(made) - 1}, [(0, len(made) - 1)]
    while parts:
        start, end = parts.pop()
        own = places[made[start] : made[end]]
        if not len(own):
            continue
        window = _best(made, start, end, *_windows(own))
        gain, first, last = max(window, _best_split(made, start, end))
        if gain >= needed:
            ends |= {first, last}
            parts += pairwise(sorted({start, first, last, end}))
    return sorted(ends)


def _windows(places: Ints) -> tuple[Ints, Ints]:
    """Their starts and ends. Each runs from one flag to another, and longer ones are fewer."""
    firsts, lasts, size = [], [], min(2, len(places))
    while size <= len(places):
        stride = 1 + size // WINDOW_OVERLAP
        firsts.append(places[: len(places) - size + 1 : stride])
        lasts.append(places[size - 1 :: stride])
        size = max(size + 1, int(size * WINDOW_GROWTH))
    return np.concatenate(firsts), np.concatenate(lasts) + 1


def _best_split(made: Ints, start: int, end: int) -> tuple[float, int, int]:
    """The likeliest single boundary, which always lies beside a flag."""
    places = start + np.flatnonzero(np.diff(made[start : end + 1], n=2)) + 1
    if not len(places):
        return 0.0, start, end
    return _best(made, start, end, np.full_like(places, start), places)


def pruned(made: Ints, ends: list[int], needed: float) -> list[int]:
    """Move each boundary to its best place between its neighbours, or drop it if that is weak."""
    ends, at = list(ends), 1
    while at < len(ends) - 1:
        gain, _, place = _best_split(made, ends[at - 1], ends[at + 1])
        if gain >= needed and place == ends[at]:
            at += 1
        else:
            if gain >= needed:
                ends[at] = place
            else:
                del ends[at]
            at = max(1, at - 1)
    return ends
