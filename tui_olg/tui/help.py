"""The help page: every key by its task, and every symbol in a line."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from tui_olg.tui.drawing.ink import BOLD, KEY, Line, cell, line, wrap

SYMBOLS = [
    ("● ○ •", "a shape for each class: filled once revealed, hollow for a guess; no guess yet"),
    ("✓ ✗ ◎", "guessed right; a mistake; the next vertex"),
    ("cut", "the edges between classes, which are drawn solid"),
    ("passive", "Nature picks the vertices; in an active trial, the learner does"),
    ("g", "the learner's scores. With two classes, a score above 0 means the second"),
    ("‖g‖²  λ₂", "how rough g is; algebraic connectivity. B explains these and the bounds"),
    ("vacuous", "a bound that is no less than the number of passive trials"),
    ("K", "the kernel: by default L⁺, the pseudoinverse of the graph Laplacian L"),
    ("Kᵢᵢ", "a vertex's own kernel value: small if it is central"),
    ("ecc", "eccentricity: the distance to the furthest vertex"),
    ("deg", "degree: the total weight of a vertex's edges"),
    ("Z", "progress: g's squared steps, summed over the trials"),
    ("pull", "a revealed label's part of a score; with many classes, of the predicted one's"),
    ("active", "the strategy's score; by default uncertainty² × centrality 1/Kᵢᵢ"),
    ("prob.", "the chance that a labelling's prediction is right; ≈ until it can be calibrated"),
    ("≈ ≤ …", "an estimate; the upper end of an interval; still being computed"),
]
NAME_WIDTH, NARROWEST_TEXT = 14, 8
TWO_COLUMNS_FROM = 110
Entries = Sequence[tuple[str, str]]


def help_page(tasks: Mapping[str, Entries], notes: Sequence[str], width: int) -> list[Line]:
    two_columns = width >= TWO_COLUMNS_FROM
    half = width // 2 - 1 if two_columns else width
    sections = [_section(task, _entries(keys, half)) for task, keys in tasks.items()]
    reading = [part for note in notes for part in wrap(line(note), width, indent=2)]
    rest = _section("Symbols", _entries(SYMBOLS, width)) + _section("What was read", reading)
    columns: list[list[Line]] = [[], []] if two_columns else [[]]
    for section in sections:
        min(columns, key=len).extend(section)
    rows = zip_longest(*columns, fillvalue=line())
    keys = [line(*(cell(part, half + 2) for part in row[:-1]), row[-1]) for row in rows]
    return (keys + rest)[:-1]  # without the last section's blank line


def _section(title: str, body: list[Line]) -> list[Line]:
    return [line((title, BOLD)), *body, []] if body else []


def _entries(pairs: Entries, width: int) -> list[Line]:
    lines = []
    for name, text in pairs:
        first, *others = wrap(line(text), max(NARROWEST_TEXT, width - NAME_WIDTH))
        lines.append(cell((name, KEY), NAME_WIDTH) + first)
        lines += [cell("", NAME_WIDTH) + other for other in others]
    return lines
