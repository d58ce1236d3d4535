"""What a summary is made of: lines, headings and tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tui_olg.base.text import printable


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    """Columns are aligned left, except those in `right`. With `heading`, the first row is one."""

    rows: Sequence[Sequence[str]]
    right: Sequence[int] = ()
    heading: bool = False


Block = str | Heading | Table


def aligned(
    rows: Sequence[Sequence[str]], right: Sequence[int], measure: Callable[[str], int] = len
) -> Iterator[str]:
    """A table's lines. Nothing is cut or wrapped."""
    widths = [max(map(measure, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - measure(cell))
            cells.append(gap + cell if column in right else cell + gap)
        yield "  ".join(cells).rstrip()


def as_text(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):  # a Python caller's vertices and classes may be any objects
            lines += aligned([list(map(str, row)) for row in block.rows], block.right)
        else:
            lines.append(block.text if isinstance(block, Heading) else block)
    return "\n".join(map(printable, lines))
