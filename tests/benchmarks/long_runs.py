"""Long runs, perhaps beside another checkout of olg. Each figure is of the whole process."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from timing import Data, duration, heading, machine, parser_for, process_measures, row

sys.path.insert(0, str(Path(__file__).parents[1]))
from pseudo_terminal import Terminal

FULL = {"log": 1_000_000, "large": 200_000, "middling": 20_000}  # trials, and vertices
LOG_VERTICES, FLIPPED, SOURCES = 2_000, 0.02, ("web", "app", "import", "partner")
FOLLOWED_ROWS, JUMP, RUN = 200, 200, 2_000
PATIENCE = 1800


class Measure(NamedTuple):
    """Seconds of CPU and of the clock, and the peak bytes."""

    cpu: float
    wall: float
    memory: float

    def each_of(self, count):
        return Measure(self.cpu / count, self.wall / count, self.memory)

    def cells(self):
        return duration(self.cpu), duration(self.wall), f"{self.memory / 1e9:.2f} GB"


class Olg:
    """The olg whose source is in a folder."""

    def __init__(self, source):
        self.command = ["env", f"PYTHONPATH={source}", sys.executable, "-P", "-m", "tui_olg"]

    def run(self, *words):
        return Measure(*process_measures([*self.command, *words])[:3])

    @contextmanager
    def screen(self, *words):
        with Terminal(*words, size=(170, 40), command=self.command) as terminal:
            yield Screen(terminal)


class Screen:
    def __init__(self, terminal):
        self.terminal = terminal

    def timed(self, keys, pattern):
        """From the keys until the screen shows the pattern. Then it waits for the readouts."""
        terminal = self.terminal
        before, start = cpu_seconds(terminal.family()), time.perf_counter()
        terminal.press(keys).wait(pattern, PATIENCE)
        used, elapsed = cpu_seconds(terminal.family()) - before, time.perf_counter() - start
        come_to_rest(terminal.family(), lambda: terminal.settle(0.05))
        return Measure(used, elapsed, peak_bytes(terminal.family()))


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


def logged(data, trials):
    """The arguments for a log of random vertices, of which a few have the wrong class."""
    edges, _, table = data.power_law(LOG_VERTICES)
    path = data.scratch / f"log-{trials}.csv"
    if not path.exists():
        classes, random = np.loadtxt(table, dtype=int)[:, 1], np.random.default_rng(0)
        vertices = random.integers(LOG_VERTICES, size=trials)
        labels = np.array(["ham", "spam"])[classes[vertices] ^ (random.random(trials) < FLIPPED)]
        times = (np.datetime64("2025-03-03T08:00:00") + 7 * np.arange(trials)).astype(str)
        columns = times, vertices.astype(str), labels, random.choice(SOURCES, trials)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        path.write_text("\n".join(["time,vertex,label,source", *map(",".join, rows), ""]))
    return [edges, "--trials", path]


def log(olg, data, sizes):
    arguments = logged(data, sizes["log"])
    yield f"`olg run --by`, {sizes['log']:,} trials", olg.run("run", *arguments, "--by", "source")


def recording(olg, data, sizes):
    arguments, path = logged(data, sizes["log"]), data.scratch / "run.jsonl"
    yield "`olg run --record` on it", olg.run("run", *arguments, "--force", "--record", path)
    yield "`olg replay --check` of that", olg.run("replay", path, "--check")


def log_on_screen(olg, data, sizes):
    with olg.screen(*logged(data, sizes["log"])) as screen:
        yield "that log, opened on screen", screen.timed("", "plays the whole log")
        yield "`R` there", screen.timed("R", f"trial {sizes['log']}/")
        screen.timed("Nlook here", "look here")
        yield "the first note after it", screen.timed("\r", "─ Note ─")


def follow(olg, data, sizes):
    """Rows are added one at a time, each once the last has been printed, so the clock's time is
    mostly olg's pause between two looks at the file."""
    edges, _, whole = logged(data, sizes["log"])
    lines, growing = whole.read_text().splitlines(keepends=True), data.scratch / "growing.csv"
    for start in (sizes["log"] // 100, sizes["log"] // 10):
        growing.write_text("".join(lines[: 1 + start]))
        command = [*olg.command, "run", edges, "--trials", growing, "--follow"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with psutil.Popen(command, **pipes) as process:

            def wait_for(trial, printed=process.stdout):
                assert any(line.split()[:1] == [f"{trial:,}"] for line in printed)

            wait_for(start)
            come_to_rest([process])
            before, started = cpu_seconds([process]), time.perf_counter()
            for trial in range(start + 1, start + 1 + FOLLOWED_ROWS):
                with growing.open("a") as file:
                    file.write(lines[trial])
                wait_for(trial)
            used, elapsed = cpu_seconds([process]) - before, time.perf_counter() - started
            measure = Measure(used, elapsed, peak_bytes([process]))
            process.kill()
        yield f"a followed row, after {start:,}", measure.each_of(FOLLOWED_ROWS)


def passes(olg, data, sizes):
    for name in ("pubmed", "facebook"):
        for learner in ("1-proj", "n-proj"):
            measure = olg.run("run", *data.arguments(name), "--learner", learner)
            yield f"a pass of `{learner}`, {name}", measure


def blend(olg, data, sizes):
    large = f"{sizes['large']:,} vertices", data.power_law(sizes["large"])
    for name, arguments in (("pubmed", data.arguments("pubmed")), large):
        yield f"a pass of `blend`, {name}", olg.run("run", *arguments, "--learner", "blend")


def cycles(olg, data, sizes):
    measure = olg.run("run", *data.power_law(sizes["middling"]), "--learner", "c-proj")
    yield f"a pass of `c-proj`, {sizes['middling']:,} vertices", measure


def large(olg, data, sizes):
    measure = olg.run("run", *data.power_law(sizes["large"]), "--steps", RUN)
    yield f"a trial in a run of {RUN:,}, {sizes['large']:,} vertices", measure.each_of(RUN)


def large_on_screen(olg, data, sizes):
    size = sizes["large"]
    with olg.screen(*data.power_law(size)) as screen:
        yield f"{size:,} vertices, opened on screen", screen.timed("", "next is|Press space")
        yield f"a jump to trial {JUMP} there", screen.timed(f":{JUMP}\r", f"trial {JUMP}/")
        edges = int(screen.terminal.wait(r"([\d,]+) edges")[1].replace(",", ""))
        screen.timed("ELink\r", "to another vertex")
        yield "an edit", screen.timed("\r", f"{edges + 1:,} edges")
        yield "its undo", screen.timed("u", f"{edges:,} edges")
        for title in ("MNI", "C-Proj"):
            screen.timed(f"L{title}", f"> {title}")
            yield f"a switch to {title}", screen.timed("\r", rf"edges +{title} ·")


def predict(olg, data, sizes):
    edges, table = data.paths("internet")
    lines, half = table.read_text().splitlines(keepends=True), data.scratch / "half.labels"
    half.write_text("".join(np.random.default_rng(0).permutation(lines)[: len(lines) // 2]))
    yield "`olg predict`, half the internet", olg.run("predict", edges, "--labels", half)


def name_of(part):
    return part.__name__.replace("_", "-")


def main():
    on_a_log = log, recording, log_on_screen, follow
    on_graphs = passes, blend, cycles, large, large_on_screen, predict
    parts = {name_of(part): part for part in (*on_a_log, *on_graphs)}
    parser = parser_for(__doc__, parts)
    parser.add_argument("--beside", type=Path, help="the other checkout")
    parser.add_argument("--shrink", type=int, default=1, help="divide the generated sizes by this")
    arguments = parser.parse_args()
    data = Data(arguments.data, arguments.scratch)
    sizes = {name: size // arguments.shrink for name, size in FULL.items()}
    sources = [Path(__file__).parents[2], *filter(None, [arguments.beside])]
    sources = [source.resolve() for source in sources]
    os.chdir(data.scratch)  # a screen that is killed leaves its notes in a recording
    own = "CPU", "time", "memory"
    others = [f"the other's {name}" for name in own] + [f"{name}, as a share" for name in own]
    print(machine())
    heading("work", *own, *(others if arguments.beside else []))
    for name in arguments.parts or parts:
        results = [list(parts[name](Olg(source), data, sizes)) for source in sources]
        for (work, ours), *rest in zip(*results, strict=True):
            cells = list(ours.cells())
            for _, theirs in rest:
                pairs = zip(ours, theirs, strict=True)
                cells += [*theirs.cells(), *(f"{a / b:.2f}" if b else "" for a, b in pairs)]
            row(work, *cells)


if __name__ == "__main__":
    main()
