"""Takes every picture in this folder from the real app, running on a pseudo-terminal.

Needs the `test` extra: pyte shows the screen, and matplotlib brings Pillow and the font.

    python screenshots/make.py [DATA]

The region's picture is taken only if DATA is given: the folder of public graphs that
docs/experiments.md lists.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import matplotlib
import pyte
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from pseudo_terminal import Terminal  # noqa: E402

WIDTH, HEIGHT, MARGIN = 12, 24, 14
FONTS = Path(matplotlib.get_data_path()) / "fonts/ttf"
REGULAR, BOLD = (
    ImageFont.truetype(FONTS / f"DejaVuSansMono{face}.ttf", 20) for face in ("", "-Bold")
)
PAPER = (22, 24, 29)
INKS = {
    "default": (222, 225, 230),
    "red": (247, 106, 106),
    "green": (126, 211, 133),
    "brown": (235, 200, 100),
    "blue": (104, 165, 250),
    "magenta": (214, 134, 235),
    "cyan": (84, 204, 216),
    "brightblack": (88, 94, 106),
}
# The column and row of each braille dot, by its bit.
DOTS = {1: (0, 0), 2: (0, 1), 4: (0, 2), 64: (0, 3), 8: (1, 0), 16: (1, 1), 32: (1, 2), 128: (1, 3)}
SHADES = " ░▒▓█"

TRUE_DIGIT = "the label of the vertex that is asked about"
DIGITS = dict(
    row.split(",")
    for row in (HERE.parent / "graphs/digits-3-8.labels").read_text().splitlines()
    if "," in row
)

# The command, the size, and then keys to press, each with what to wait for.
SCENES = {
    "explorer": ("karate", (120, 40), [(":20\r", "trial 20/.*at most")]),
    "wide": ("k-out-26 --active 20", (200, 56), [(":300\rgg", "trial 300/")]),
    "small": ("two-cliques", (80, 24), [("    n", "reveal")]),
    "ladder": ("karate", (80, 24), [(":20\rgb", "ceiling[\\s\\S]*looser")]),
    "graph": ("k-out-6 --active 4", (100, 30), [("    ggz", "esc back")]),
    "digits": (
        "digits-even-odd --learner mni --strategy sigma-opt --active 20",
        (120, 46),
        [(":6\rgg", "trial 6/")],
    ),
    "mistake": ("karate --seed 1", (80, 24), [(">", "Why: ")]),
    "labelling": (
        "label digits-3-8 --classes 3,8 --record answers.jsonl",
        (100, 30),
        [(TRUE_DIGIT, f"trial {count} ") for count in range(1, 9)],
    ),
}


def facebook_scene(data):
    files = data.resolve() / "facebook"
    command = f"{files}/facebook_edges.csv --labels {files}/facebook_target.csv"
    steps = [("R", "finished"), ("\r", "› region"), ("\r", "tied to"), ("<", "but it is")]
    return command, (80, 24), steps


def mixed(ink, share):
    return tuple(
        round(share * one + (1 - share) * other) for one, other in zip(ink, PAPER, strict=True)
    )


def paint_cell(pen, left, top, cell):
    ink = INKS.get(cell.fg) or tuple(bytes.fromhex(cell.fg))
    ink = mixed(ink, 0.6 if cell.italics else 1)
    whole = (left, top, left + WIDTH - 1, top + HEIGHT - 1)
    if cell.reverse:
        pen.rectangle(whole, ink)
        ink = PAPER
    if cell.underscore:
        pen.rectangle((left, top + HEIGHT - 2, left + WIDTH - 1, top + HEIGHT - 1), ink)
    if cell.data in SHADES[1:]:
        pen.rectangle(whole, mixed(ink, SHADES.index(cell.data) / 4))
    elif "\u2800" <= cell.data <= "\u28ff":  # the font has no braille
        for bit, (column, row) in DOTS.items():
            if ord(cell.data) & bit:
                x, y = left + 2 + column * WIDTH // 2, top + 2 + row * HEIGHT // 4
                pen.rectangle((x, y, x + 2, y + 2), ink)
    else:
        pen.text((left, top), cell.data, ink, BOLD if cell.bold else REGULAR)


def photograph(screen):
    size = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            paint_cell(
                pen, MARGIN + column * WIDTH, MARGIN + row * HEIGHT, screen.buffer[row][column]
            )
    return image.quantize(128, Image.Quantize.FASTOCTREE)


def main():
    pyte.graphics.TEXT[2] = "+italics"  # pyte has no dim, and olg no italics
    scenes = dict(SCENES)
    if len(sys.argv) > 1:
        scenes["region"] = facebook_scene(Path(sys.argv[1]))
    for name, (command, size, steps) in scenes.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            chdir(folder),
            Terminal(*command.split(), size=size) as terminal,
        ):
            terminal.wait("next is|picks|What is")
            for keys, pattern in steps:
                terminal.settle()
                asked = keys == TRUE_DIGIT and terminal.wait(r"What is (\d+)\?")[1]
                terminal.press(DIGITS[asked] if asked else keys).wait(pattern, patience=60)
            terminal.at_rest()
            photograph(terminal.screen).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
