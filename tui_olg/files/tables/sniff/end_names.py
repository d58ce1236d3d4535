"""The headings that name the two ends of an edge. Each function gives pairs of positions."""

import re
from collections.abc import Sequence

from tui_olg.files.tables.column import heading_key, words_of

Places = list[tuple[int, int]]
END_NAMES = [
    ("source|src|from|origin|orig", "target|tgt|trg|dst|destination|dest|to|resp"),
    ("start", "end"),
    ("sender", "receiver|recipient"),
    ("caller", "callee"),
    ("payer", "payee"),
    ("citing", "cited"),
    ("parent", "child"),
    ("head", "tail"),
]
# One word of a pair may also go with that of another, as in `sender,to`.
MIXED_NAMES = ("source|src|from|origin|sender", "target|dst|destination|dest|to|receiver|recipient")
LETTERED_ENDS = (["u", "v"], ["u", "i"], ["i", "j"])
# What is said of an end, as in `src_port`, without naming it.
PROPERTIES = {"port", "p", "type", "kind", "class", "label", "bytes", "pkts", "packets", "balance"}


def named_ends(headings: Sequence[str]) -> Places:
    """Such as source and target, or FromNodeId and ToNodeId."""
    keys = list(map(heading_key, headings))
    pairs = [pair for words in END_NAMES for pair in _named_with(keys, *words)]
    return pairs or _named_with(keys, *MIXED_NAMES)


def _named_with(keys: list[str], source_words: str, target_words: str) -> Places:
    """One pair, or none."""
    sources, targets = _by_ending(keys, source_words), _by_ending(keys, target_words)
    for ending in sources:
        if ending in targets:  # source_id goes with target_id, not with target_name
            return [(sources[ending], targets[ending])]
    if sources and targets:
        return [(min(sources.values()), min(targets.values()))]
    return []


def _by_ending(keys: list[str], words: str) -> dict[str, int]:
    """The columns named with one of these words, by what follows the word."""
    pattern = re.compile(f"(?:node)?(?:{words})((?:node|vertex)?(?:id|name)?)")
    found: dict[str, int] = {}
    for at, key in enumerate(keys):
        if match := pattern.fullmatch(key):
            found.setdefault(match[1], at)
    return found


def qualified_ends(headings: Sequence[str]) -> Places:
    """Those that are alike but for such a pair of words, as from_address and to_address are."""
    keys = [
        heading_key(heading) if PROPERTIES.isdisjoint(words_of(heading)) else ""
        for heading in headings
    ]
    pairs = []
    for source_words, target_words in [*END_NAMES, MIXED_NAMES]:
        sources, targets = _by_rest(keys, source_words), _by_rest(keys, target_words)
        pairs += [(sources[rest], targets[rest]) for rest in sources if rest in targets]
    named = named_ends(headings)
    return [pair for pair in dict.fromkeys(pairs) if pair not in named]


def _by_rest(keys: list[str], words: str) -> dict[tuple[str, str], int]:
    """The columns with one of these words anywhere, by what comes before it and after it."""
    pattern = re.compile(words)
    found: dict[tuple[str, str], int] = {}
    for at, key in enumerate(keys):
        for word in pattern.finditer(key):
            found.setdefault((key[: word.start()], key[word.end() :]), at)
    return found


def numbered_ends(headings: Sequence[str], any_noun: bool = False) -> Places:
    """Such as node1 and node2, or id_a and id_b."""
    keys = list(map(heading_key, headings))
    noun = r"\D+" if any_noun else "(node|vertex|id|v|x|var|nodeid|protein|gene)"
    pairs = []
    for key in keys:
        if re.fullmatch(f"{noun}[1a]", key):
            partner = key[:-1] + ("2" if key.endswith("1") else "b")
            if partner in keys:
                pairs.append((keys.index(key), keys.index(partner)))
    return pairs
