"""Sending the terminal only the cells that changed.

Textual repaints whole rows, with a style around every run of text. This keeps a copy of what the
terminal shows and rewrites that stream as the difference, which is what a slow link needs.
"""

import re
from functools import lru_cache

from rich.cells import cell_len

from tui_olg.base.text import one_cell

_TOKEN = re.compile(
    r"\x1b\[(?P<row>\d+);(?P<column>\d+)H|\x1b\[(?P<style>[\d;]*)m|(?P<text>[^\x00-\x1f]+)"
    r"|(?P<other>\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x1f])"
)
# Latin, Greek, and the punctuation, arrows, mathematics, shapes and braille that olg draws with.
_ONE_CELL_EACH = re.compile(
    r"[ -~\xa1-\xac\xae-\u02ff\u0370-\u03ff\u1d62\u2010-\u2027\u2070-\u208e\u2190-\u22ff"
    r"\u2500-\u25fc\u25ff\u2605\u2606\u2713\u2717\u2800-\u28ff]*"
)
_CODE = re.compile(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+")
_COLOUR = re.compile(r"(?:3|4|9|10)\d")
_SHOWS_ON_A_SPACE = re.compile(r"4|7|10\d")  # underline, reverse and the backgrounds
# Most terminals' green, yellow and cyan can hardly be read on white.
DARKER = {"32": "38;5;28", "33": "38;5;130", "36": "38;5;31"}
SWITCH_SCREEN = ("\x1b[?1049h", "\x1b[?1049l")
LONGEST_BRIDGE = 3  # unchanged cells that cost less to send again than to skip


@lru_cache(maxsize=1024)
def _simplified(codes: str, colourless: bool = False, light: bool = False) -> tuple[str, str]:
    """A style without its default colours, and the same as it shows on a space."""
    kept = [code for code in _CODE.findall(codes) if code not in ("0", "39", "49")]
    if colourless:
        kept = [code for code in kept if not _COLOUR.match(code)]
    style = ";".join(DARKER.get(code, code) if light else code for code in kept)
    return style, style if any(map(_SHOWS_ON_A_SPACE.match, kept)) else ""


class CellDiff:
    def __init__(self, ascii_only: bool = False, colourless: bool = False) -> None:
        self._ascii_only = ascii_only
        self._colourless = colourless
        self.light = False  # whether the background is
        self._size = (0, 0)
        self._row = self._column = 0
        self._style = _simplified("")
        self.forget()

    def forget(self) -> None:
        """The terminal may now show anything."""
        self._cells: dict[int, list[tuple[str, str] | None]] = {}

    def translate(self, data: str, size: tuple[int, int]) -> str:
        if size != self._size:
            self._size = size
            self.forget()
        self._out: list[str] = []
        self._pen: tuple[int, int] | None = None
        self._pen_style = ""
        for token in _TOKEN.finditer(data):
            if token.lastgroup == "text":
                self._text(token[0])
            elif token.lastgroup == "style":
                self._style = _simplified(token["style"], self._colourless, self.light)
            elif token.lastgroup == "column":
                self._row, self._column = int(token["row"]) - 1, int(token["column"]) - 1
            elif token[0] == "\n":
                self._row, self._column = self._row + 1, 0
            else:
                self._out.append(token[0])
                if token[0] in SWITCH_SCREEN:
                    self.forget()
        if self._pen_style:
            self._out.append("\x1b[m")
        return "".join(self._out)

    def _text(self, text: str) -> None:
        if self._ascii_only and not text.isascii():
            text = "".join(one_cell(char) * cell_len(char) for char in text)
        width, height = self._size
        start = self._column
        style, on_space = self._style
        simple = _ONE_CELL_EACH.fullmatch(text)
        self._column += len(text) if simple else cell_len(text)
        if self._row >= height or start >= width:
            return
        shown = self._cells.get(self._row) or self._cells.setdefault(self._row, [None] * width)
        end = min(width, self._column)
        if not simple:  # terminals disagree on such widths, so send it whole and assume nothing
            self._send(start, " " * (end - start), style)
            self._send(start, text, style)
            shown[start:end] = [None] * (end - start)
            self._pen = None
            return
        wanted = [(char, on_space if char == " " else style) for char in text[: end - start]]
        if shown[start:end] == wanted:
            return
        for column, new in enumerate(wanted, start):
            if shown[column] != new:
                shown[column] = new
                self._bridge(shown, column)
                blends_in = new == (" ", "") and not _simplified(self._pen_style)[1]
                self._send(column, new[0], self._pen_style if blends_in else new[1])

    def _ahead_of_pen(self, column: int) -> int:
        """How far the pen would move right to get there; 0 if it is on another row."""
        return column - self._pen[1] if self._pen and self._pen[0] == self._row else 0

    def _bridge(self, shown: list[tuple[str, str] | None], column: int) -> None:
        """Reach a column by writing the cells before it again, if they are in the pen's style."""
        gap = self._ahead_of_pen(column)
        if not 0 < gap <= LONGEST_BRIDGE:
            return
        style, on_space = _simplified(self._pen_style)
        known = filter(None, shown[column - gap : column])
        text = "".join(char for char, old in known if old == (on_space if char == " " else style))
        if len(text) == gap and text.isascii():
            self._send(column - gap, text, self._pen_style)

    def _send(self, column: int, text: str, style: str) -> None:
        if (ahead := self._ahead_of_pen(column)) > 0:
            self._out.append(f"\x1b[{ahead}C")
        elif self._pen != (self._row, column):
            self._out.append(f"\x1b[{self._row + 1};{column + 1}H")
        if style != self._pen_style:
            reset = "0;" if self._pen_style and style else ""
            self._out.append(f"\x1b[{reset}{style}m")
        self._out.append(text)
        self._pen = self._row, column + len(text)
        self._pen_style = style
