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
    table = text[text.index("│ vertex") : text.index("\n╰")]
    return re.findall(r"\n│[ ▸](\S+)", table)
