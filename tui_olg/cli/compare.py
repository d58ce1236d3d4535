"""`olg compare`: its runs in a pool of processes, then a table and curves."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.sharedctypes import Synchronized
from multiprocessing.synchronize import Event
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import threadpoolctl
from rich.console import Console
from rich.segment import Segment, Segments

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import COMPARING, ctrl_c_at_reports, listen_from_now_on
from tui_olg.base.text import in_ascii
from tui_olg.base.threads import THREADS, cores
from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.files.exports.comparisons import (
    as_csv,
    as_figure,
    check_figure,
    curve_points,
    entry_name,
)
from tui_olg.files.exports.writing import check_not_input, write_whole
from tui_olg.jobs.comparison import broken_bounds, compare_on, variants_among
from tui_olg.learning.learners.own import code_files
from tui_olg.session.exploration import TrialPlan
from tui_olg.session.long_runs import warning_of_a_long_comparison
from tui_olg.session.opening import open_plan
from tui_olg.session.readouts.advice import FEWEST_TRIALS, worse_than
from tui_olg.session.readouts.figures import best_of
from tui_olg.session.request import Request
from tui_olg.summaries.compare import PERCENT, baselines_of, comparison_summary
from tui_olg.tui.drawing.ink import class_colour
from tui_olg.tui.drawing.plot import Series, plot

PLOT_HEIGHT, WIDEST_PLOT = 16, 100
WORTH_PROCESSES = 10_000  # edges and listed trials, over all the runs


def compare_learners(
    requests: Sequence[Request],
    learners: list[str],
    strategies: list[str],
    repeats: int,
    jobs: int | None,
    as_json: bool,
) -> int:
    """A request for each graph, alike but for that and its labels. Returns the exit status."""
    request, variants = requests[0], variants_among(learners)
    for output_file in request.outputs:
        check_not_input(output_file, code_files(each.changes["learner"] for each in variants))
    if request.figure:
        check_figure(request.figure)
    plans = [_opened(each) for each in requests]
    names = [plan.dataset.name for plan in plans]
    if len(set(names)) < len(names):
        names = [str(each.graph) for each in requests]
    runs_a_graph = len(variants) * len(strategies) * repeats
    work = runs_a_graph * sum(
        plan.dataset.graph.edge_count + len(plan.listed or ()) for plan in plans
    )
    jobs = jobs or (cores() if work >= WORTH_PROCESSES else 1)
    with (
        output.progress_bar(),
        warning_of_a_long_comparison(output.notice),
        _process_pool(min(jobs, runs_a_graph * len(plans))) as pool,
    ):
        report = compare_on(plans, names, variants, strategies, repeats, *pool)
    del pool  # frees its semaphores, which an exit on a broken pipe would report as leaked
    if request.csv:
        write_whole(request.csv, as_csv(report), request.force)
    if path := request.figure:
        write_whole(path, as_figure(report, path.suffix), request.force)
    if as_json:
        output.say_json(report)
    else:
        output.say_blocks(comparison_summary(report, plans))
        _print_curves(report)
    _print_advice(report)
    broken = broken_bounds(report)
    for sentence in broken:
        output.error(sentence)
    return output.FAILED_CHECK if broken else 0


def _opened(request: Request) -> TrialPlan:
    with reading_files(request):
        plan = open_plan(request)
    plan.require_labels()
    output.notices(plan.dataset.notes)
    return plan


def _print_advice(report: dict[str, Any]) -> None:
    for result in report["results"] if report["trials"] >= FEWEST_TRIALS else ():
        baseline = best_of(baselines_of([result]))
        if result["mistakes"]["mean"] > baseline.mistakes:
            learner = result["settings"]["learner"]
            output.notice(worse_than(baseline, entry_name(result), learner, "learners"))


def _print_curves(report: dict[str, Any]) -> None:
    series = _curves(report)
    if not series:
        return
    console = Console()
    output.say()
    output.say("Error on the unlabelled vertices (%) against the number of labels", bold=True)
    spelling = str if output.speaks_unicode(sys.stdout) else in_ascii
    height = PLOT_HEIGHT + len(series) // 4  # the legend has about four names to a row
    for line in plot(series, min(console.width, WIDEST_PLOT), height, log_x=not report["active"]):
        segments = [Segment(spelling(segment.text), segment.style) for segment in line]
        console.print(Segments([*segments, Segment.line()]), end="")


def _curves(report: dict[str, Any]) -> list[Series]:
    series = []
    for number, result in enumerate(report["results"]):
        if points := curve_points(report, result):
            labels = np.array([point["labels"] for point in points])
            errors = PERCENT * np.array([point["mean"] for point in points])
            mark = ascii_uppercase[number % len(ascii_uppercase)]
            series.append(Series(entry_name(result), labels, errors, class_colour(number), mark))
    return series


class _Pool(NamedTuple):
    executor: Executor | None = None
    runs_done: Callable[[], float] = lambda: 0


def _start_worker(stop: Event, runs_done: "Synchronized[float]") -> None:
    counted = 0.0  # of the present run

    def listen(task: str, share: float | None) -> None:
        nonlocal counted
        if stop.is_set():
            raise CancelledError
        if task == COMPARING and share is not None and share != counted:
            with runs_done.get_lock():
                runs_done.value += max(0, share - counted)
            counted = share

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    listen_from_now_on(listen)
    sys.stdout = sys.stderr  # what a user's learner prints is no part of the result
    # The pool has a process on every core already.
    threadpoolctl.threadpool_limits(1)
    os.environ[THREADS] = "1"
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _process_pool(workers: int) -> Iterator[_Pool]:
    """Processes that stop at once, and quietly, on Ctrl-C. None where one is enough."""
    if workers <= 1:
        yield _Pool()
        return
    context = multiprocessing.get_context("spawn")
    stop, runs_done = shared = context.Event(), context.Value("d")
    with ctrl_c_at_reports(), ProcessPoolExecutor(workers, context, _start_worker, shared) as pool:
        # Workers started now ignore Ctrl-C from their first instruction, and leave it to us.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        for _ in range(workers):
            pool.submit(int)
        signal.signal(signal.SIGINT, handler)
        try:
            # It is read without its lock, which a worker that was killed may still hold.
            yield _Pool(pool, lambda: runs_done.get_obj().value)
        except BrokenExecutor:
            raise InputError(
                "a worker died, perhaps out of memory; try fewer ", Flag("jobs")
            ) from None
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
