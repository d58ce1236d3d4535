"""Styles, and lines of styled text. All text enters through `line`, so none is ever markup."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, zip_longest
from operator import attrgetter
from typing import TypeAlias, TypeVar

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from tui_olg.base.text import printable, spelled

Line: TypeAlias = list[Segment]
Part: TypeAlias = str | tuple[str, Style] | Line
Key = TypeVar("Key")

# The terminal's own colours, and no black or white, so that any background serves.
PLAIN = Style()
DIM = Style(dim=True)
BOLD = Style(bold=True)
CURSOR = Style(reverse=True)
FAINT = Style(color="bright_black")
# A colour means a class, and red a mistake. Everything else is bold, plain or dim.
BAD = Style(color="red", bold=True)
KEY = WARNING = BOLD
# The terminal has only six colours for classes, so three middle tones follow them.
ORANGE, VIOLET, TAN = "color(208)", "color(99)", "color(137)"
COLOURS = ("magenta", "cyan", "yellow", "green", "blue", "default", ORANGE, VIOLET, TAN)
COLOUR_WORDS = {
    **{name: name for name in ("red", "green", "yellow", "blue", "magenta", "cyan")},
    **dict.fromkeys(("purple", "violet", "pink"), "magenta"),
    **dict.fromkeys(("orange", "gold"), "yellow"),
    **dict.fromkeys(("black", "white", "grey", "gray"), "default"),
}

FILLED, HOLLOW = "●▲■◆▼★►◄◢◣◤◥▰▮", "○△□◇▽☆▻◅◿◺◸◹▱▯"
SHADES = " ░▒▓█"
NARROWEST_TEXT = 8

_spell = str
_TEXT = attrgetter("text")


def use_ascii(wanted: bool) -> None:
    """Spell symbols out before text is measured. Single cells are replaced as they are sent."""
    global _spell
    _spell = spelled if wanted else str  # type: ignore[assignment]
    _shown.cache_clear()


@lru_cache(maxsize=8192)
def _shown(text: str) -> str:
    return _spell(printable(text))


_cells = lru_cache(maxsize=8192)(cell_len)


def line(*parts: Part) -> Line:
    segments: Line = []
    for part in parts:
        if isinstance(part, list):
            segments += part
            continue
        text, style = (part, PLAIN) if isinstance(part, str) else part
        if text:
            segments.append(Segment(_shown(text), style))
    return segments


def width_of(segments: Line) -> int:
    return sum(map(_cells, map(_TEXT, segments)))


def cut(segments: Line, width: int) -> Line:
    """No wider than `width`, with an ellipsis if anything had to go."""
    if width_of(segments) <= width:
        return segments
    if width <= 0:
        return []
    mark = line("…" if _spell is str else "~")
    return Segment.adjust_line_length(segments, width - 1) + mark


def cell(part: Part, width: int, right: bool = False) -> Line:
    """Padded or cut to exactly `width`."""
    segments = line(part)
    spare = width - width_of(segments)
    if spare < 0:
        return cut(segments, width)
    gap = [Segment(" " * spare, PLAIN)] if spare else []
    return gap + segments if right else segments + gap


def spread(left: Line, right: Line, width: int) -> Line:
    """One at each edge; the left one is cut if they meet."""
    if right:
        right = line(" ", right)
    return cell(left, max(0, width - width_of(right))) + right


def first_fitting(choices: Iterable[Line], width: int) -> Line:
    """The first that fits, or else the last, cut."""
    chosen: Line = []
    for chosen in choices:
        if width_of(chosen) <= width:
            break
    return cut(chosen, width)


def wrap(segments: Line, width: int, indent: int = 0) -> list[Line]:
    """Broken at spaces. Later lines are indented."""
    if width_of(segments) <= width:
        return [segments]
    words: list[Line] = [[]]
    for text, style, _ in segments:
        for place, piece in enumerate(text.split(" ")):
            if place == 1 and text[0] in FILLED + HOLLOW and text[1] == " ":
                words[-1].append(Segment(" ", style))  # a shape stays with its name
            elif place:
                words.append([])
            chunks = chop_cells(piece, max(2, width - indent - 2)) if piece else []
            for chunk, part in enumerate(chunks):
                if chunk:
                    words.append([])
                words[-1].append(Segment(part, style))
    return flow(words, width, gap=1, indent=indent)


def wrap_each(lines: Iterable[Line], width: int, indent: int = 2) -> list[Line]:
    return [row for segments in lines for row in wrap(segments, width, indent)]


def flow(items: Iterable[Line], width: int, gap: int = 2, indent: int = 0) -> list[Line]:
    """As many whole items to a line as fit."""
    lines: list[Line] = []
    used = 0
    for item in items:
        size = width_of(item)
        if lines and used + gap + size <= width:
            lines[-1] += line(" " * gap, item)
            used += gap + size
        elif item or not lines:
            margin = " " * indent if lines else ""
            lines.append(cut(line(margin, item), width))
            used = width_of(lines[-1])
    return lines


def restyled(segments: Line, style: Style) -> Line:
    return [Segment("".join(map(_TEXT, segments)), style)]


def class_colour(label: int) -> Style:
    return Style(color=COLOURS[label % len(COLOURS)])


def class_colours(names: Sequence[str]) -> list[Style]:
    """A class that is named after a colour gets it, and the others share the rest."""
    named = [
        next(filter(None, map(COLOUR_WORDS.get, re.split(r"[\W_]+", name.casefold()))), None)
        for name in names
    ]
    free = cycle([colour for colour in COLOURS if colour not in named] or COLOURS)
    return [Style(color=colour or next(free)) for colour in named]


def class_glyph(label: int, revealed: bool = True) -> str:
    """A shape for each class, filled once revealed."""
    return (FILLED if revealed else HOLLOW)[label % len(FILLED)]


def bar(share: float, width: int) -> str:
    """From the left, to half a cell."""
    halves = round(2 * width * min(1.0, max(0.0, share)))
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(width)


def centred_bar(value: float, half_width: int, style: Style) -> Line:
    """Left of the axis below zero and right of it above, reaching the edge at ±1."""
    filled = bar(abs(value), half_width)
    empty = " " * half_width
    if value < 0:
        return line((filled[::-1].replace("╸", "╺"), style), ("│", DIM), empty)
    return line(empty, ("│", DIM), (filled, style))


def paragraphs(*parts: list[Line]) -> list[Line]:
    """With a blank line between those that are not empty."""
    return [row for part in parts if part for row in (*part, [])][:-1]


def beside(blocks: Sequence[list[Line]], step: int) -> list[Line]:
    """Side by side, each starting `step` columns after the last."""
    rows = zip_longest(*blocks, fillvalue=line())
    return [line(*(cell(part, step) for part in row[:-1]), row[-1]) for row in rows]


def definition(term: Line, text: Line, margin: int, width: int) -> list[Line]:
    """The term in the margin, and the text wrapped beside it."""
    room = max(NARROWEST_TEXT, width - margin)
    return beside([wrap(term, margin - 1, 2), wrap(text, room)], margin)


def page_around(place: int, count: int, room: int) -> range:
    """The rows to show so that `place` is among them. Moving within a page redraws little."""
    room = max(1, room)
    first = max(0, min(place // room * room, count - room))
    return range(first, min(count, first + room))


def squeezed(wanted: Mapping[Key, int], least: Mapping[Key, int], room: int) -> dict[Key, int]:
    """Columns' widths. The widest gives up a cell until they fit, or all are at their least."""
    widths = dict(wanted)
    for _ in range(sum(widths.values()) - room):
        if wide := [column for column, width in widths.items() if width > least.get(column, 1)]:
            widths[max(wide, key=widths.__getitem__)] -= 1
    return widths
