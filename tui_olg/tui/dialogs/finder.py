"""Finding a vertex by its name or title."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from tui_olg.graph.names import clean_name
from tui_olg.tui.dialogs.boxes import Choice, Chooser

MOST_MATCHES = 50


def vertex_finder(
    names: tuple[str, ...], ids: tuple[str, ...], select: Callable[[int], object]
) -> Chooser:
    # One long string is searched in milliseconds, where a million short ones are not.
    exact = "\0" + "\0".join(names + ids) + "\0"
    folded = exact.casefold()

    def search(typed: str) -> list[Choice]:
        name = clean_name(typed)
        if not name:
            return []
        equal = _holding(exact, f"\0{name}\0")
        starting = _holding(folded, f"\0{name.casefold()}")
        containing = _holding(folded, name.casefold())
        best = (islice(found, MOST_MATCHES) for found in (equal, starting, containing))
        vertices = dict.fromkeys(place % len(names) for place in chain.from_iterable(best))
        return [Choice(names[at], partial(select, at), ids[at] if ids else "") for at in vertices]

    return Chooser("Find a vertex", search)


def _holding(names: str, needle: str) -> Iterator[int]:
    """The vertices whose names hold the needle, where a NUL comes before and after each name."""
    vertex = -1
    counted_to = 0
    found = names.find(needle)
    while 0 <= found < len(names) - 1:
        vertex += names.count("\0", counted_to, found + 1)
        yield vertex
        counted_to = found + 1
        found = names.find(needle, names.find("\0", counted_to))
