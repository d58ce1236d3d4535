"""Which texts are one name: numbering the distinct ones, and joining spellings of the same."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.files.tables.cells import plain_number
from tui_olg.graph.names import clean_names

WORD = 8
SORTED_FROM, LONGEST_SORTED = 50_000, 3 * WORD
LEADING_BYTES = np.array([(1 << 8 * size) - 1 for size in range(WORD + 1)], dtype=np.uint64)
MIXER = np.uint64(0x9E3779B97F4A7C15)
ONE_OR_TWO = {True: "they are one vertex", False: "they are two"}
_FOLDABLE_END = re.compile(r"\n0[0-9]|\.\n")


def plain_numbers(names: Sequence[str]) -> list[str]:
    together = "\n".join(names)
    may_have_floats = ".0" in together or "+" in together
    return list(map(plain_number, names)) if may_have_floats else list(names)


def plain_letters(name: str) -> str:
    """What `Ann`, `ann.` and full-width `Ａｎｎ` have in common."""
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".") or name


def folded(name: str) -> str:
    """The same, and what `007` and `7` have."""
    name = plain_letters(name)
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return name


def twins(names: Collection[str]) -> list[str]:
    """The first two of these distinct names that fold to the same, if any do."""
    together = "\n".join(["", *names, ""])
    is_lower_case = together.isascii() and together == together.lower()
    if is_lower_case and not _FOLDABLE_END.search(together):  # so folding changes no name
        return []
    first: dict[str, str] = {}
    for name in names:
        if (earlier := first.setdefault(folded(name), name)) != name:
            return [earlier, name]
    return []


def commonest_spellings(counts: Counter[str], keys: Iterable[str]) -> dict[str, str]:
    """For each name, the commonest of those that have its key."""
    key_of = dict(zip(counts, keys, strict=True))
    best: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        best.setdefault(key_of[name], name)
    return {name: best[key] for name, key in key_of.items()}


def number_names(*columns: Sequence[str]) -> tuple[list[str], list[Ints]]:
    """The distinct names in these columns, cleaned, and each column as positions among them.

    This is most of the time spent reading a large graph.
    """
    sizes = list(map(len, columns))
    sorted_out = _by_sorting(columns) if sum(sizes) >= SORTED_FROM else None
    names, codes = sorted_out or _by_dict(columns)
    cleaned = clean_names(names)
    if cleaned != names:
        names, renumbered = _by_dict([cleaned])
        codes = renumbered[codes]
    return names, np.split(codes, np.cumsum(sizes)[:-1])


def _by_dict(columns: Sequence[Sequence[str]]) -> tuple[list[str], Ints]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = [
        np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells)) for cells in columns
    ]
    return list(numbers), np.concatenate(codes)


def _by_sorting(columns: Sequence[Sequence[str]]) -> tuple[list[str], Ints] | None:
    """Short names as machine words, which sort faster than a large dict can look them up.

    It reads a million vertices in 60% of the time. None if a name is long, or two mix to one key.
    """
    data = "".join("\0".join(cells) + "\0" for cells in columns if cells).encode() + bytes(WORD)
    ends = np.flatnonzero(np.frombuffer(data, np.uint8)[:-WORD] == 0)  # no text here holds a NUL
    starts = np.append(0, ends[:-1] + 1)
    lengths = ends - starts
    if lengths.max() > LONGEST_SORTED:
        return None
    word_at = np.ndarray(len(data) - WORD, "<u8", data, strides=(1,))  # one starts at every byte
    words = []  # every name's first word, then every name's second, and so on
    for offset in range(0, max(1, lengths.max()), WORD):
        own_bytes = (lengths - offset).clip(0, WORD)
        words.append(word_at[np.minimum(starts + offset, ends)] & LEADING_BYTES[own_bytes])
    keys = words[0]
    for word in words[1:]:
        keys = keys * MIXER
        keys ^= (keys >> np.uint64(32)) ^ word
    distinct, codes = np.unique(keys, return_inverse=True)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[codes] = np.arange(len(codes))
    spellings = np.column_stack([word[examples] for word in words])
    # Equal keys with equal later words have equal first words, since the mixing can be undone.
    if any((spellings[codes, at] != words[at]).any() for at in range(1, len(words))):
        return None
    packed = spellings.astype("<u8").view(f"S{WORD * len(words)}").ravel()
    return b"\0".join(packed.tolist()).decode().split("\0"), codes
