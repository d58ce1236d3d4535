"""The headings that name the two ends of an edge."""

import re
from collections.abc import Sequence

from tui_olg.files.tables.column import heading_key

END_NAMES = [
    ("source|src|from|origin", "target|tgt|trg|dst|dest|destination|to"),
    ("start", "end"),
    ("sender", "receiver|recipient"),
    ("citing", "cited"),
    ("parent", "child"),
    ("head", "tail"),
]


def named_ends(headings: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of columns such as source and target, or FromNodeId and ToNodeId."""
    keys, pairs = list(map(heading_key, headings)), []
    for source_words, target_words in END_NAMES:
        sources, targets = _by_ending(keys, source_words), _by_ending(keys, target_words)
        if sources and targets:  # source_id goes with target_id, not with target_name
            alike = ((at, targets[ending]) for ending, at in sources.items() if ending in targets)
            pairs.append(next(alike, (min(sources.values()), min(targets.values()))))
    return pairs


def _by_ending(keys: list[str], words: str) -> dict[str, int]:
    """The columns named with one of these words, by what follows the word."""
    pattern = re.compile(f"(?:node)?(?:{words})((?:node|vertex)?(?:id|name)?)")
    found: dict[str, int] = {}
    for at, key in enumerate(keys):
        if match := pattern.fullmatch(key):
            found.setdefault(match[1], at)
    return found


def numbered_ends(headings: Sequence[str], any_noun: bool = False) -> list[tuple[int, int]]:
    """The pairs of columns such as node1 and node2, or id_a and id_b."""
    keys = list(map(heading_key, headings))
    noun = r"\D+" if any_noun else "(node|vertex|id|v|x|var|nodeid|protein|gene)"
    firsts = (key for key in keys if re.fullmatch(f"{noun}[1a]", key))
    pairs = ((key, key[:-1] + {"1": "2", "a": "b"}[key[-1]]) for key in firsts)
    return [(keys.index(one), keys.index(other)) for one, other in pairs if other in keys]
