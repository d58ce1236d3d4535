"""Classes that are not what they seem: marks for no label, and typing slips."""

import re
from collections import Counter
from os.path import commonprefix

from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.advice import Way
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.options import Reading, join_list, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, whole_numbers
from tui_olg.graph.names import clean_name

_UNLABELLED = re.compile(
    r"(?i)\?+|-+|—|\.|-99+|999999[89]|none|null|missing|tbd|n/?a"
    r"|unk(nown)?|un(labell?ed|assigned|classified|defined)"
)
MOST_COMPARED = 200


def without_unknown(labels: list[str], reading: Reading) -> list[str]:
    """The labels, with NA and whatever --unknown names left empty. -1 also stands for -1.0."""
    marks = {_plain(clean_name(mark)) for mark in split_list(reading.unknown or "")}
    absent = {label for label in set(labels) if _plain(label) in marks} if marks else set()
    if reading.na != "name":
        absent.add("NA")
    return ["" if label in absent else label for label in labels]


def class_warnings(labels: list[str], reading: Reading) -> list[Note]:
    counts = Counter(labels)
    warnings = lookalike_warnings(sorted(counts), "classes") + _slip_warnings(counts)
    if marks := _unlabelled_marks(sorted(counts), reading):
        way = Way({"unknown": join_list([*split_list(reading.unknown or ""), *marks])})
        warnings.append(
            warning(f"{quoted(marks[0])} is read as a class; if it means no label, add {way}")
        )
    if len(counts) == len(labels) > 5:
        warnings.append(warning("every vertex has a class of its own; are these ids or titles?"))
    return warnings


def _unlabelled_marks(classes: list[str], reading: Reading) -> list[str]:
    marks = [name for name in classes if name in MISSING_MARKS or _UNLABELLED.fullmatch(name)]
    if reading.na == "name":
        marks = [name for name in marks if name not in MISSING_MARKS]
    if "+" in classes:
        marks = [name for name in marks if name != "-"]
    # scikit-learn's -1 stands beside classes from 0. Beside 1 alone it is a class.
    negative = [name for name in classes if _plain(name).startswith("-") and name not in marks]
    if len(classes) > 2 and list(map(_plain, negative)) == ["-1"]:
        marks += negative
    return marks


def _slip_warnings(counts: Counter[str]) -> list[Note]:
    """A rare class that is one keystroke from a common one."""
    ranked = counts.most_common()
    for rare, few in ranked[::-1][:MOST_COMPARED]:
        for common, many in ranked[:MOST_COMPARED]:
            if many >= max(2, 3 * few - 1) and few <= max(2, many / 20) and _is_slip(rare, common):
                cause = f"the class {quoted(rare)} has only {counted(few, 'label')}"
                return [warning(f"{cause}; is it a slip for {quoted(common)}?")]
    return []


def _is_slip(rare: str, common: str) -> bool:
    """Whether they differ by one letter or swap, in a word that is not a number or a code."""
    one, other = rare.casefold(), common.casefold()
    start = len(commonprefix([one, other]))  # noqa: RUF071 (text, not paths)
    end = len(commonprefix([one[start:][::-1], other[start:][::-1]]))  # noqa: RUF071
    lost, gained = other[start : len(other) - end], one[start : len(one) - end]
    is_swap = len(lost) == 2 and lost == gained[::-1]
    if not (is_swap or max(len(lost), len(gained)) == 1) or re.search(r"[\d+#]", lost + gained):
        return False
    if not (lost + gained).isalpha():  # a stray space or stop
        return len(common) > 2 and not re.search(r"\d", common)
    word = re.split(r"[\W_]", common[:start])[-1] + re.split(r"[\W_]", common[start:])[0]
    is_code = (
        len(word) < 3 or (word.isupper() and len(word) < 5) or word[-1].isupper() > word.isupper()
    )
    return not is_code


def _plain(label: str) -> str:
    return (whole_numbers([label]) or [label])[0]
