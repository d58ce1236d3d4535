"""The dialogs that ask for a setting, a file or a vertex."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.bundled import bundled_graphs, graph_files
from tui_olg.files.exports.writing import check_writable
from tui_olg.graph.names import clean_name
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.study.settings import Settings
from tui_olg.tui.dialogs import Choice, Chooser, Dialog, Entry, matching

MOST_MATCHES = 50
Configure = Callable[[dict[str, Any]], object]
KERNEL_NUMBERS = {
    "bias": "Added to all of K; lifts the zero sum. 0 is off.",
    "noise": "Added to K's diagonal; lets a label disagree with its neighbours. 0 is off.",
    "ridge": "Makes the kernel the inverse of L + ridge·I. 0 is off.",
}


def whole_number(
    title: str, then: Callable[[int], object], explanation: str, text: str = ""
) -> Entry:
    def accept(typed: str) -> Callable[[], object]:
        if not re.fullmatch(r"[0-9][0-9,_]{0,17}", typed):
            raise InputError(f"{quoted(typed)} is not a whole number from 0")
        return partial(then, int(typed.replace(",", "").replace("_", "")))

    return Entry(title, accept, text, explanation)


def kernel_number(name: str, settings: Settings, configure: Configure) -> Entry:
    def accept(typed: str) -> Callable[[], object]:
        try:
            change: dict[str, Any] = {name: float(typed)}
        except ValueError:
            raise InputError(f"{quoted(typed)} is not a number") from None
        if change == {"ridge": 0}:
            change["normalized"] = False
        settings.updated(change)
        return partial(configure, change)

    return Entry(name.capitalize(), accept, f"{getattr(settings, name):g}", KERNEL_NUMBERS[name])


def named_setting(setting: str, configure: Configure) -> Chooser:
    table = LEARNERS if setting == "learner" else STRATEGIES
    choices = [
        Choice(name, partial(configure, {setting: name}), kind.summary)
        for name, kind in table.items()
    ]
    return Chooser.among(setting.capitalize(), choices)


def positive_class(names: list[str], configure: Configure) -> Chooser:
    choices = [Choice(name, partial(configure, {"positive": name})) for name in names]
    choices.append(Choice("(all classes)", partial(configure, {"positive": None})))
    return Chooser.among("Positive class", choices)


def file_to_write(
    title: str,
    suggested: str,
    write: Callable[[Path, bool], object],
    ask: Callable[[Dialog], object],
) -> Entry:
    def accept(typed: str) -> Callable[[], object]:
        path = _path(typed)
        check_writable(path, force=True)
        if not path.is_file():
            return partial(write, path, False)
        choices = [
            Choice("no, keep it", lambda: None),
            Choice("yes, overwrite it", partial(write, path, True)),
        ]
        return partial(ask, Chooser.among(f"{path.name} exists. Overwrite it?", choices))

    return Entry(title, accept, suggested, "The file to write.")


def graph_picker(open_graph: Callable[[str], object]) -> Chooser:
    bundled = [
        Choice(name, partial(open_graph, name), text) for name, text in bundled_graphs().items()
    ]
    here = [
        Choice(str(path), partial(open_graph, str(path)), "a file in this folder")
        for path in graph_files(Path())
    ]

    def search(typed: str) -> list[Choice]:
        found = matching(bundled + here, typed)
        if typed and not any(choice.text == typed for choice in found):
            found.append(Choice(typed, lambda: open_graph(str(_path(typed))), "open this path"))
        return found

    return Chooser("Open a graph", search)


def _path(typed: str) -> Path:
    if not typed:
        raise InputError("name a file")
    try:
        return Path(typed).expanduser()
    except RuntimeError:  # ~ before a name that is no user's
        return Path(typed)


def vertex_finder(names: tuple[str, ...], select: Callable[[int], object]) -> Chooser:
    # One long string is searched in milliseconds, where a million short ones are not.
    exact = "\0" + "\0".join(names) + "\0"
    folded = exact.casefold()

    def search(typed: str) -> list[Choice]:
        name = clean_name(typed)
        if not name:
            return []
        equal = _holding(exact, f"\0{name}\0")
        starting = _holding(folded, f"\0{name.casefold()}")
        containing = _holding(folded, name.casefold())
        best = (islice(found, MOST_MATCHES) for found in (equal, starting, containing))
        vertices = dict.fromkeys(chain.from_iterable(best))
        return [Choice(names[vertex], partial(select, vertex)) for vertex in vertices]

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
