"""Classes of a list of trials that may be mistyped. Even one costs a learner dearly."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from tui_olg.base.arrays import shared_start

RARER = 5  # times, than the class that it is nearly spelt as
MOST_COMPARED = 200
SHORTEST_WORD = 3  # `type A` and `type B` are two classes


def odd_classes(
    names: Iterable[str], counts: Counter[str], labelled: Collection[str]
) -> dict[str, str | None]:
    """Each of these names that is doubtful as a class, and the class that it may be meant for.

    If there are `labelled` classes, any other is doubtful. Otherwise it takes a rare one that is
    a slip of the finger away from a common one.
    """
    usual = sorted(labelled) or [name for name, _ in counts.most_common(MOST_COMPARED)]
    found: dict[str, str | None] = {}
    for name in names:
        if name in labelled:
            continue
        rivals = (each for each in usual if labelled or _is_far_rarer(counts[name], counts[each]))
        meant = next((each for each in rivals if _is_slip(name, each)), None)
        if labelled or meant:
            found[name] = meant
    return found


def _is_far_rarer(count: int, other_count: int) -> bool:
    return other_count > 1 if count == 1 else other_count >= RARER * count


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one character was added, left out or changed, or two were swapped, in a word."""
    start = shared_start(typed, meant)
    end = shared_start(typed[start:][::-1], meant[start:][::-1])
    ours, theirs = typed[start : len(typed) - end], meant[start : len(meant) - end]
    is_swap = len(ours) == 2 and ours == theirs[::-1]
    if not is_swap and max(len(ours), len(theirs)) != 1:
        return False
    if not any(map(str.isalnum, ours + theirs)):
        return not set(ours + theirs) & set("+-<>") and not re.search(r"\d", meant)
    if any(map(str.isdigit, theirs)):
        return False
    longer = max(typed, meant, key=len) if len(typed) != len(meant) else meant
    words = (word for word in re.finditer(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+", longer))
    return any(
        word.start() <= start < word.end() and len(word[0]) >= SHORTEST_WORD for word in words
    )
