"""A log of a million trials on 2,000 vertices, played by this olg and by another beside it."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import psutil
from timing import duration, heading, machine, row

sys.path.insert(0, str(Path(__file__).parents[1]))
from pseudo_terminal import Terminal

VERTICES, FLIPPED = 2_000, 0.02
SOURCES = ("web", "app", "import", "partner")
FOLLOWED_ROWS = 200
PATIENCE = 1800


def make_files(folder, trials):
    """A power-law graph whose classes are the halves of a breadth-first search, and its log."""
    graph = nx.barabasi_albert_graph(VERTICES, 3, seed=0)
    nx.write_edgelist(graph, folder / "graph.edges", data=False)
    classes = np.zeros(VERTICES, dtype=int)
    classes[list(nx.bfs_tree(graph, VERTICES - 1))[: VERTICES // 2]] = 1
    random = np.random.default_rng(0)
    vertices = random.integers(VERTICES, size=trials)
    labels = np.array(["ham", "spam"])[classes[vertices] ^ (random.random(trials) < FLIPPED)]
    times = (np.datetime64("2025-03-03T08:00:00") + 7 * np.arange(trials)).astype(str)
    columns = times, vertices.astype(str), labels, random.choice(SOURCES, trials)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    lines = ["time,vertex,label,source", *map(",".join, rows)]
    (folder / "log.csv").write_text("\n".join(lines) + "\n")


class Olg:
    """The olg whose source is in a folder. Its figures are seconds of CPU, and peak bytes."""

    def __init__(self, source):
        self.command = ["env", f"PYTHONPATH={source}", sys.executable, "-P", "-m", "tui_olg"]

    def run(self, words):
        process = subprocess.Popen(
            [*self.command, *words.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, f"olg {words} failed"
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def peak_bytes(processes):
    """The sum of each one's own peak."""
    lines = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(1024 * int(text.partition("VmHWM:")[2].split()[0]) for text in lines)


def come_to_rest(processes, look=lambda: time.sleep(0.05)):
    """Wait until half a second has passed with next to no work."""
    while True:
        before, until = cpu_seconds(processes), time.monotonic() + 0.5
        while time.monotonic() < until:
            look()
        is_running = any(process.status() == psutil.STATUS_RUNNING for process in processes)
        if cpu_seconds(processes) - before <= 0.02 and not is_running:
            return


def by_source(olg, trials):
    yield "`olg run --by`", *olg.run("run graph.edges --trials log.csv --by source")


def outputs(olg, trials):
    for option in ("--json", "--log trials.csv", "--record run.jsonl"):
        work = f"`olg run {option.split()[0]}`"
        yield work, *olg.run(f"run graph.edges --trials log.csv --force {option}")
    yield "`olg replay --check`", *olg.run("replay run.jsonl --check")


def on_screen(olg, trials):
    with Terminal("graph.edges", "--trials", "log.csv", command=olg.command) as terminal:

        def rest_after(keys, pattern):
            terminal.press(keys).wait(pattern, PATIENCE)
            come_to_rest(terminal.family(), lambda: terminal.settle(0.05))
            return cpu_seconds(terminal.family()), peak_bytes(terminal.family())

        rest_after("", "plays the whole log")
        played, memory = rest_after("R", f"trial {trials}/")
        yield "opening it on screen, and `R`", played, memory
        typed, _ = rest_after("Nlook here", "look here")
        noted, memory = rest_after("\r", "│ look here")
        yield "the first note after that", noted - typed, memory
        back, memory = rest_after("b", f"trial {trials - 1}/")
        yield "then one trial back", back - noted, memory


def followed(olg, trials):
    """Rows are added one at a time, each once the last has been printed."""
    lines = Path("log.csv").read_text().splitlines(keepends=True)
    for start in (trials // 100, trials // 10, trials - FOLLOWED_ROWS):
        growing = Path("growing.csv")
        growing.write_text("".join(lines[: 1 + start]))
        words = ["run", "graph.edges", "--trials", growing, "--follow"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with psutil.Popen([*olg.command, *words], **pipes) as process:

            def wait_for(trial, printed=process.stdout):
                assert any(line.split()[:1] == [f"{trial:,}"] for line in printed)

            wait_for(start)
            come_to_rest([process])
            before = cpu_seconds([process])
            for trial in range(start + 1, start + 1 + FOLLOWED_ROWS):
                with growing.open("a") as file:
                    file.write(lines[trial])
                wait_for(trial)
            used, memory = cpu_seconds([process]) - before, peak_bytes([process])
            with suppress(psutil.NoSuchProcess):
                process.kill()
        yield f"a followed row, after {start:,}", used / FOLLOWED_ROWS, memory


PARTS = {"by": by_source, "outputs": outputs, "screen": on_screen, "follow": followed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder for the generated files")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--beside", type=Path, help="the folder of another release's source")
    parser.add_argument("--trials", type=int, default=1_000_000)
    arguments = parser.parse_args()
    sources = [Path(__file__).parents[2], *filter(None, [arguments.beside])]
    versions = [Olg(source.resolve()) for source in sources]
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.scratch)
    make_files(Path(), arguments.trials)
    print(machine())
    heading("work", "CPU", "memory", *(["the other's CPU", "memory"] if arguments.beside else []))
    for name in arguments.parts or PARTS:
        results = [list(PARTS[name](olg, arguments.trials)) for olg in versions]
        for alike in zip(*results, strict=True):
            cells = ((duration(used), f"{peak / 1e9:.2f} GB") for _, used, peak in alike)
            row(alike[0][0], *(cell for pair in cells for cell in pair))


if __name__ == "__main__":
    main()
