"""The explorer's latency and traffic, on a pseudo-terminal of 120 × 40."""

import statistics
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from timing import duration, heading, main, row

sys.path.insert(0, str(Path(__file__).parents[1]))
from pseudo_terminal import HOME, LEFT, PAGE_DOWN, RIGHT, Terminal, survivors

PRESSES = 30
QUIET = 0.2


def press(terminal, key):
    """Seconds from the key to the last byte that it causes, and how many bytes those are."""
    before, start = len(terminal.output), time.perf_counter()
    assert terminal.press(key).receive(5), "the key changed nothing"
    last = time.perf_counter()
    while terminal.receive(QUIET):
        last = time.perf_counter()
    return last - start, len(terminal.output) - before


def come_to_rest(terminal):
    terminal.wait(r"next is|Press space|unweighted", 600)
    while sum(process.cpu_percent(1) for process in terminal.family()) > 5:
        terminal.settle()
    terminal.settle(1)


def key_heading():
    heading("key", "median", "slowest", "bytes, median", "bytes, most")


def measure(terminal, name, *keys):
    """The keys take turns."""
    presses = [press(terminal, key) for key in islice(cycle(keys), PRESSES)]
    times, sizes = zip(*presses, strict=True)
    sent = f"{statistics.median(sizes):,.0f}", f"{max(sizes):,}"
    row(name, duration(statistics.median(times)), duration(max(times)), *sent)


def keys(data):
    key_heading()
    with Terminal("karate") as terminal:
        come_to_rest(terminal)
        measure(terminal, "a step, karate", " ")
        terminal.press("gg").settle()
        measure(terminal, "an arrow in the picture, karate", RIGHT, LEFT)
    with Terminal(*data.arguments("pubmed")) as terminal:
        come_to_rest(terminal)
        measure(terminal, "a step, Pubmed", " ")
        terminal.press(f"gv{HOME}").settle()
        measure(terminal, "a cursor move, Pubmed", "j")
        measure(terminal, "to the next mistake, Pubmed", ">")
    with Terminal(*data.arguments("pubmed"), "--learner", "mni") as terminal:
        come_to_rest(terminal)
        measure(terminal, "a step, Pubmed with MNI", " ")


def scrolling(data):
    key_heading()
    with Terminal(data.grid(1000)) as terminal:
        come_to_rest(terminal)
        terminal.press(f"gv{HOME}").settle()
        measure(terminal, "a page down, a million rows", PAGE_DOWN)
        measure(terminal, "a cursor move, a million rows", "j")


def start_and_rest(data):
    heading("graph", "first paint", "quitting while it loads")
    for name, arguments in (
        ("karate", ["karate"]),
        ("Pubmed", data.arguments("pubmed")),
        ("1000 × 1000 grid", [data.grid(1000)]),
    ):
        paints, exits = [], []
        for wait in (0.1, 0.5, 1, 2, 15 if "grid" in name else 0):
            start = time.perf_counter()
            with Terminal(*arguments) as terminal:
                while b"mistakes" not in terminal.output:
                    terminal.receive(1)
                paints.append(time.perf_counter() - start)
                until = time.perf_counter() + wait
                while time.perf_counter() < until:
                    terminal.receive(0.05)
                family, start = terminal.family(), time.perf_counter()
                terminal.press("q").ended()
                exits.append(time.perf_counter() - start)
                assert not survivors(family)
        paint = statistics.median(paints)
        row(name, duration(paint), duration(max(exits)))

    with Terminal(*data.arguments("pubmed")) as terminal:
        come_to_rest(terminal)

        def used():
            return sum(sum(process.cpu_times()[:2]) for process in terminal.family())

        before = used()
        sent = terminal.receive(10)
        print(f"\nIdle for 10 s on Pubmed: {sent} bytes, {duration(used() - before)} of CPU.")


if __name__ == "__main__":
    main(__doc__, {"keys": keys, "scrolling": scrolling, "start": start_and_rest})
