"""The help page: every key, and every symbol in a line."""

from collections.abc import Sequence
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
    ("active", "the strategy's score; by default uncertainty² × centrality 1/Kᵢᵢ"),
    ("● ○", "a shape for each class: filled once revealed; dim in the graph if g is weak"),
    ("✓ ✗ ◎ ≠", "revealed and right; a mistake; the next vertex; a cut edge"),
    ("≈ ≤ …", "an estimate; the upper end of an interval; still being computed"),
]
NAME_WIDTH, NARROWEST_TEXT = 10, 8
KEYS_WIDTH, TWO_COLUMNS_FROM = 56, 130


def help_page(keys: Sequence[tuple[str, str]], notes: Sequence[str], width: int) -> list[Line]:
    two_columns = width >= TWO_COLUMNS_FROM
    left, right = (KEYS_WIDTH, width - KEYS_WIDTH) if two_columns else (width, width)
    account = [part for note in notes for part in wrap(line(note), right, indent=2)]
    first = _section("Keys", _entries(keys, left))
    second = _section("Symbols", _entries(SYMBOLS, right)) + _section("What was read", account)
    if two_columns:
        rows = zip_longest(first, second, fillvalue=line())
        page = [cell(one, left) + other for one, other in rows]
    else:
        page = first + second
    return page[:-1]  # without the last section's blank line


def _section(title: str, body: list[Line]) -> list[Line]:
    return [line((title, BOLD)), *body, []] if body else []


def _entries(pairs: Sequence[tuple[str, str]], width: int) -> list[Line]:
    lines = []
    for name, text in pairs:
        first, *others = wrap(line(text), max(NARROWEST_TEXT, width - NAME_WIDTH))
        lines.append(cell((name, KEY), NAME_WIDTH) + first)
        lines += [cell("", NAME_WIDTH) + other for other in others]
    return lines
