"""What the explorer's tests share."""

import re

from pseudo_terminal import Terminal

SEVENS = "".join(f"{7 * trial % 34}\n" for trial in range(34))


def opened(*arguments, **options):
    terminal = Terminal(*arguments, **options)
    try:
        terminal.wait(r"‖g‖² [\dn].*λ₂ \d.*diameter [\d∞]")
    except BaseException:
        terminal.__exit__()
        raise
    return terminal


def rows_of(text):
    """The names in the vertex table, from the top."""
    table = text[text.index("│ vertex") :].partition("\n╰")[0]
    return re.findall(r"\n│[ ▸](\S+)", table)


def prose(words):
    """A pattern for these words, which a pane may have wrapped beside other panes."""
    return r"(?: | *│.*\n(?:.*│)? *)".join(map(re.escape, words.split()))
