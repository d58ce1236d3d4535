"""olg's symbols for a terminal that has only ASCII."""

import unicodedata
from functools import cache

from tui_olg.base.text import JOINERS

_SPELLED = {
    "‖": "|", "²": "^2", "λ₂": "lambda2", "ᵢᵢ": "ii", "≤": "<=", "≥": ">=", "…": "...", "L⁺": "L+",
    "∞": "inf", "±": "+-", "ρ": "ecc", "₊": "+", "₋": "-", "→": "->", "∖": "\\",
}  # fmt: skip
_ONE_CELL = {
    **dict(zip("●○▲△■□◆◇▼▽★☆►▻◄◅", "OoAaHhDdVvSsPpQq", strict=True)),
    **dict(zip("◢◿◣◺◤◸◥◹▰▱▮▯“”", 'JjLlFfTtEeIi""', strict=True)),
    **dict(zip("·•×−≈✓✗◎▸↑↓←–", ".*x-~+X@>^v<-", strict=True)),
    **dict(zip("░▒▓█╸╺", ":+*#--", strict=True)),
    **dict(zip("─━│┤├┬┴└╭╮╰╯", "-=|+++++++++", strict=True)),
}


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
