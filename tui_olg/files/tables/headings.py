"""What a column's name says that it holds."""

import re
from collections.abc import Sequence

from tui_olg.files.tables.cells import heading_key

Ends = tuple[int, int]

END_NAMES = [
    ("source|src|from|origin", "target|tgt|trg|dst|dest|destination|to"),
    ("start", "end"),
    ("sender", "receiver|recipient"),
    ("citing", "cited"),
    ("parent", "child"),
    ("head", "tail"),
]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_KINDS = {
    "id": "id ids uid uuid index idx key barcode accession",
    "time": "t ts time times timestamp date datetime step year month day hour epoch",
    "distance": "distance dist length cost km miles metres meters dissimilarity pvalue rank",
    "strength": "weight rating score count value strength similarity frequency amount",
}


def words_of(heading: str) -> list[str]:
    """`movieId` is movie and id."""
    return [word.lower() for word in _WORD.findall(heading)]


def kind_of(heading: str) -> str | None:
    """id, time, distance or strength, by the last word that tells."""
    for word in reversed(words_of(heading)):
        for kind, words in _KINDS.items():
            if word in words.split():
                return kind
    return None


def named_ends(header: Sequence[str]) -> Ends | None:
    """Columns such as source and target, or FromNodeId and ToNodeId."""
    keys = list(map(heading_key, header))
    for source_words, target_words in END_NAMES:
        sources, targets = _by_ending(keys, source_words), _by_ending(keys, target_words)
        for ending in sources:  # source_id goes with target_id, not with target_name
            if ending in targets:
                return sources[ending], targets[ending]
        if sources and targets:
            return min(sources.values()), min(targets.values())
    return None


def _by_ending(keys: list[str], words: str) -> dict[str, int]:
    """The columns named with one of these words, by what follows the word."""
    pattern = re.compile(f"(?:node)?(?:{words})((?:node|vertex)?(?:id|name)?)")
    found: dict[str, int] = {}
    for at, key in enumerate(keys):
        if match := pattern.fullmatch(key):
            found.setdefault(match[1], at)
    return found
