"""The help page: every key by its task, and every symbol in a line."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from tui_olg.tui.drawing.ink import BOLD, KEY, Line, cell, line, wrap

SYMBOLS = [
    ("g", "the learner's score for each vertex; its sign is the prediction"),
    ("‖g‖²", "how rough g is: gᵀLg, the squared differences summed over the edges"),
    ("K", "the kernel: by default L⁺, the pseudoinverse of the graph Laplacian L"),
    ("Kᵢᵢ", "a vertex's own kernel value: small if it is central"),
    ("ecc", "eccentricity: the distance to the furthest vertex; an edge is 1/weight long"),
    ("diameter", "the largest eccentricity"),
    ("deg", "degree: the total weight of a vertex's edges"),
    ("λ₂", "algebraic connectivity: small if the graph is easily cut in two"),
    ("g*", "a function that fits every label with margin 1; the bounds compare with it"),
    ("B", "the harmonic mean of Kᵢᵢ over the passive mistakes"),
    ("Z, Z_A", "progress: g's squared steps, summed over all trials, or the active ones"),
    ("cut", "the weight of the edges between the classes; ‖±1 labelling‖² is 4 × cut"),
    ("balance", "(n / the smaller class)²"),
    ("structure", "the smaller of 1/λ₂ and the diameter"),
    ("vacuous", "a bound that is no less than the number of passive trials"),
    ("share", "the part of a random spanning tree's edges that are cut: a forecast of the error"),
    ("chance", "the share if the labels were shuffled"),
    ("risk", "the error on the unrevealed, averaged over the trials; bounded at 95% confidence"),
    ("pull", "a revealed label's part of a score; with many classes, of the predicted one's"),
    ("active", "the strategy's score; by default uncertainty² × centrality 1/Kᵢᵢ"),
    ("then, now", "a vertex's result at its trial, with the wrong guess; its present prediction"),
    ("prob.", "the chance that a labelling's prediction is right; ≈ until it can be calibrated"),
    ("● ○", "a shape for each class: filled once revealed; dim in the graph if g is weak"),
    ("✓ ✗ ◎ ≠", "revealed and right; a mistake; the next vertex; a cut edge"),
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
