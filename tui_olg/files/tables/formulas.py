"""Keeping text from being run as a formula by a spreadsheet, and reading it back."""

import re

_FORMULA = re.compile(r"'*(?![+-][0-9]+(\.[0-9]+)?\Z)[=+\-@\t\r＝＋－＠]")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
