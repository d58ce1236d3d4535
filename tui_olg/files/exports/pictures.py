"""A graph as SVG for a slide, and a lesson as one HTML page. Users' text is always escaped."""

import colorsys
import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import figure, printable, shortened

WIDTH, HEIGHT, MARGIN = 960, 540, 56
LEGEND_ROW, LETTER = 26, 9  # a letter's rough width
MOST_NAMED, LONGEST_NAME = 150, 24
INK, GREY, MISTAKE = "#222", "#aaa", "#c00"
# Okabe and Ito's colours, which stay apart for colour-blind readers, and then five of Paul Tol's.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#882255", "#332288", "#44aa99", "#aa4499"),
)
# A class that is named after a colour gets it, and no other class gets one that looks like it.
LOOK_ALIKES = {
    "red": ("#d55e00",),
    "blue": ("#0072b2", "#332288"),
    "green": ("#009e73", "#44aa99"),
    "orange": ("#e69f00", "#d55e00"),
    "purple": ("#882255", "#aa4499"),
    "brown": ("#882255",),
    **dict.fromkeys(("black", "gray", "grey"), ()),
}
GOLDEN_TURN = 0.381966  # successive hues that are this far apart never meet
CORNERS = (0, 3, 4, 5, 6)  # of each class's shape; 0 is a circle
SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])
STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; color: #222; max-width: 72em; margin: 2em auto }
body { padding: 0 1em; overflow-wrap: anywhere }
section { display: flex; flex-wrap: wrap; gap: 0 2em; padding: 1em 0; border-top: 1px solid #ddd }
section { break-inside: avoid; align-items: flex-start }
section > div { flex: 2 1 16em }
section > svg { flex: 3 1 22em; width: 22em; height: auto }
h2 { font-size: 1.1em; margin: 0 }
p { white-space: pre-wrap }
table { font-size: 0.85em }
th { color: #666; font-weight: normal; text-align: left; padding-right: 1em; white-space: nowrap }
"""


@dataclass(frozen=True)
class Slide:
    """`classes` is each vertex's label or guess, and −1 where there is neither.

    With `values`, the vertices are shaded by those, and not coloured by class.
    """

    names: Sequence[str]
    points: Floats  # in the unit square
    edges: tuple[Ints, Ints, Floats]
    cut: Mask  # of the edges
    class_names: Sequence[str]
    classes: Ints
    revealed: Mask
    mistaken: Mask
    shading: str = ""
    values: Floats | None = None


def _text(given: str) -> str:
    return html.escape(printable(given))


def _short(name: str) -> str:
    return shortened(name, LONGEST_NAME)


def svg(slide: Slide) -> str:
    points = MARGIN + slide.points * (WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN)
    radius = float(np.clip(90 / math.sqrt(len(points)), 2.5, 10))
    legend, height = _legend(slide)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'font-family="sans-serif" font-size="16" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        *_edges(slide, points, radius / 8),
        *_vertices(slide, points, radius),
        *_names(slide, points, radius),
        *legend,
        "</svg>\n",
    ]
    return "\n".join(parts)


def _edges(slide: Slide, points: Floats, usual_width: float) -> Iterable[str]:
    """Thicker if heavier, and dark if cut. Those that look alike make one path."""
    lower, upper, weights = slide.edges
    widths = np.clip(np.sqrt(weights / np.median(weights)), 0.4, 4).round(1)
    for cut, colour in ((False, "#c4c4c4"), (True, "#555")):
        for width in np.unique(widths[slide.cut == cut]):
            alike = (slide.cut == cut) & (widths == width)
            ends = np.hstack([points[lower[alike]], points[upper[alike]]]).tolist()
            path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line) for line in ends)
            yield f'<path d="{path}" stroke="{colour}" stroke-width="{width * usual_width:.2f}"/>'


def _colours(class_names: Sequence[str]) -> list[str]:
    """Each class has its own."""
    named = [name.casefold() for name in class_names]
    taken = {colour for name in named for colour in LOOK_ALIKES.get(name, ())}
    free = chain((colour for colour in COLOURS if colour not in taken), map(_made_colour, count()))
    return [name if name in LOOK_ALIKES else next(free) for name in named]


def _made_colour(number: int) -> str:
    lightness = 0.35 + 0.1 * (number % 3)
    parts = colorsys.hls_to_rgb(number * GOLDEN_TURN % 1, lightness, 0.65)
    return "#" + bytes(round(255 * part) for part in parts).hex()


def _shape(label: int, x: float, y: float, radius: float, fill: str, stroke: str) -> str:
    paint = f'fill="{fill}" stroke="{stroke}" stroke-width="{radius / 4:.2f}"'
    if not (corners := CORNERS[label % len(CORNERS)]):
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {paint}/>'
    turns = math.pi * (2 * np.arange(corners) + 1) / corners
    outline = (x, y) + 1.2 * radius * np.column_stack([np.sin(turns), np.cos(turns)])
    return f'<polygon points="{" ".join(f"{each:.1f}" for each in outline.flat)}" {paint}/>'


def _ring(x: float, y: float, radius: float) -> str:
    paint = f'fill="none" stroke="{MISTAKE}" stroke-width="{radius / 5:.2f}"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{1.7 * radius:.1f}" {paint}/>'


def _shade(share: float) -> str:
    grey = round(225 - 205 * share)
    return f"#{grey:02x}{grey:02x}{grey:02x}"


def _vertices(slide: Slide, points: Floats, radius: float) -> Iterable[str]:
    shares = None
    if (values := slide.values) is not None:
        shares = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values) or 1)
    colours = _colours(slide.class_names)
    for vertex, (x, y) in enumerate(points.tolist()):
        label = int(slide.classes[vertex])
        is_blank = label < 0 if shares is None else math.isnan(shares[vertex])
        if is_blank:  # a dot, since a hollow shape is a guess
            yield _shape(0, x, y, radius / 3, GREY, GREY)
        elif shares is None:
            fill = colours[label] if slide.revealed[vertex] else "white"
            yield _shape(label, x, y, radius, fill, colours[label])
        else:
            yield _shape(0, x, y, radius, _shade(shares[vertex]), GREY)
        if slide.mistaken[vertex]:
            yield _ring(x, y, radius)


def _names(slide: Slide, points: Floats, radius: float) -> Iterable[str]:
    """Each goes above, below or beside its vertex, wherever it first has room."""
    if len(points) > MOST_NAMED:
        return
    texts = []
    centres, reaches = points, np.full_like(points, 1.5 * radius)  # the boxes that are taken
    for name, point in zip(map(_short, slide.names), points, strict=True):
        reach = radius * np.array([0.45 * len(name), 0.8])
        beside = point + SIDES * (reach + 1.7 * radius)
        places = np.clip(beside, reach, (WIDTH, HEIGHT) - reach)
        distances = np.abs(places[:, None] - centres)  # to each taken box, across and down
        areas_covered = (reaches + reach - distances).clip(0).prod(axis=2)
        place = places[areas_covered.sum(axis=1).argmin()]
        x, y = place
        centres, reaches = np.vstack([centres, place]), np.vstack([reaches, reach])
        texts.append(f'<text x="{x:.1f}" y="{y + radius / 2:.1f}">{_text(name)}</text>')
    # The halo is a copy underneath, since only SVG 2 can paint a stroke before its fill.
    font = f'font-size="{1.5 * radius:.0f}" text-anchor="middle"'
    halo = 'fill="white" stroke="white" stroke-width="3" stroke-linejoin="round" aria-hidden="true"'
    yield from (f"<g {font} {halo}>", *texts, "</g>")
    yield from (f"<g {font}>", *texts, "</g>")


def _legend(slide: Slide) -> tuple[list[str], int]:
    """Its parts, and the height of the picture with it. Each mark is drawn at the origin."""
    if (values := slide.values) is None:
        entries = [
            (_shape(label, 0, 0, 7, colour, colour), _short(slide.class_names[label]))
            for label, colour in enumerate(_colours(slide.class_names))
        ]
        if (~slide.revealed & (slide.classes >= 0)).any():
            entries.append((_shape(0, 0, 0, 7, "white", GREY), "hollow: a guess"))
    else:
        entries = [
            (_shape(0, 0, 0, 7, _shade(share), GREY), f"{slide.shading} {figure(float(end), 2)}")
            for share, end in enumerate((np.nanmin(values), np.nanmax(values)))
        ]
    if slide.mistaken.any():
        entries.append((_ring(0, 0, 5), "mistake"))
    if slide.cut.any():
        entries.append(('<path d="M-10 0H10" stroke="#555" stroke-width="1.5"/>', "cut edge"))
    parts, x, y = [], MARGIN, HEIGHT
    for mark, name in entries:
        width = 44 + LETTER * len(name)
        if x + width > WIDTH:
            x, y = MARGIN, y + LEGEND_ROW
        text = f'<text x="15" y="5">{_text(name)}</text>'
        parts.append(f'<g transform="translate({x} {y})">{mark}{text}</g>')
        x += width
    return parts, y + LEGEND_ROW


class Section(NamedTuple):
    heading: str
    note: str
    figures: Mapping[str, str]
    slide: Slide


def page(title: str, sections: Iterable[Section]) -> str:
    parts = [
        '<!doctype html>\n<html>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{STYLE}</style>\n<h1>{_text(title)}</h1>",
    ]
    for heading, note, figures, slide in sections:
        paragraph = "\n".join(map(_text, note.splitlines()))
        rows = (
            f"<tr><th>{_text(name)}</th><td>{_text(figures[name])}</td></tr>" for name in figures
        )
        parts += [f"<section><div>\n<h2>{_text(heading)}</h2>\n<p>{paragraph}</p>"]
        parts += ["<table>", *rows, "</table></div>", f"{svg(slide)}</section>"]
    return "\n".join([*parts, "</html>\n"])
