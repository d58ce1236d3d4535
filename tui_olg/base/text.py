"""Wording shared by the screen and by messages, and its spelling where there is only ASCII."""

import difflib
import math
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice

PENDING = "…"
JOINERS = "\u200c\u200d"  # invisible, and part of the spelling in Persian and other scripts
_SPELLED = {
    "‖": "|", "²": "^2", "λ₂": "lambda2", "ᵢᵢ": "ii", "≤": "<=", "≥": ">=", "…": "...", "L⁺": "L+",
    "∞": "inf", "±": "+-", "ρ": "ecc", "₊": "+", "₋": "-", "→": "->", "∖": "\\",
}  # fmt: skip
_ONE_CELL = {
    **dict(zip("●○▲△■□◆◇▼▽★☆►▻◄◅", "OoAaHhDdVvSsPpQq", strict=True)),
    **dict(zip("◢◿◣◺◤◸◥◹▰▱▮▯“”", 'JjLlFfTtEeIi""', strict=True)),
    **dict(zip("·•×−≈✓✗◎▸↑↓←–", ".*x-~+X@>^v<-", strict=True)),
    **dict(zip("░▒▓█╸╺", ":+*#--", strict=True)),
    **dict(zip("▁▂▃▄▅▆▇┃¶›→", "..::xxX|N>>", strict=True)),
    **dict(zip("─━│┤├┬┴└╭╮╰╯", "-=|+++++++++", strict=True)),
}


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey. All output passes through here."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _stand_in(char) for char in text)


def _stand_in(char: str) -> str:
    if char in JOINERS:
        return char
    return " " if char.isspace() else "�"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def quoted(text: object, limit: int = 40) -> str:
    """A user's text as a message cites it."""
    return f"'{shortened(str(text), limit)}'"


def listed(items: Iterable[object], limit: int = 5) -> str:
    first = [quoted(item) for item in islice(items, limit + 1)]
    return ", ".join([*first[:limit], "…"] if len(first) > limit else first)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def vertex_count(count: int) -> str:
    return counted(count, "vertex", "vertices")


def figure(value: float | None, digits: int = 4) -> str:
    """`value` to `digits` significant digits, with its whole part in full up to a billion."""
    if value is None:
        return "n/a"
    if value == 0 or math.isinf(value):
        return "∞" if value else "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{min(digits, 6)}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def signed(value: float, decimals: int = 2) -> str:
    """A score, with its sign and never as −0."""
    rounded = round(value, decimals) + 0.0
    text = f"{rounded:+.{decimals}f}" if abs(value) < 100 else f"{value:+.0f}"
    return text.replace("-", "−")


def suggestion(name: str, known: Sequence[str]) -> str:
    """A clause that offers the known name nearest to a mistyped one, if any is near."""
    folded = name.casefold()
    if len(known) > 20_000:  # difflib takes seconds on more
        known = [other for other in known if other[:2].casefold() == folded[:2]][:20_000]
    by_folded = {other.casefold(): other for other in known}
    nearest = difflib.get_close_matches(folded, by_folded, n=1, cutoff=0.4)
    return f"; the nearest is {quoted(by_folded[nearest[0]])}" if nearest else ""


def spelled(text: str) -> str:
    """With the symbols that need several characters spelled out."""
    for symbol, spelling in _SPELLED.items():
        text = text.replace(symbol, spelling)
    return text


@cache
def one_cell(char: str) -> str:
    """The nearest single ASCII character."""
    if "\u2800" <= char <= "\u28ff":  # braille: its upper dots, its lower, or both
        upper, lower = ord(char) & 0x1B, ord(char) & 0xE4
        return ":" if upper and lower else "'" if upper else "." if lower else " "
    if char in JOINERS:
        return ""
    plain = _ONE_CELL.get(char) or unicodedata.normalize("NFKD", char)[0]
    return plain if plain.isascii() else "?"


def in_ascii(text: str) -> str:
    return text if text.isascii() else "".join(map(one_cell, spelled(text)))
