"""The slow readouts of a graph, computed beside the trials."""

import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.graph.layout import is_legible, layout
from tui_olg.graph.regions import RegionPath
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.groups import GroupBy, Grouping
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.theorems import Baselines
from tui_olg.session import what_if
from tui_olg.session.dataset import Dataset
from tui_olg.session.groupings import vertex_grouping
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import Figure
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.session import Session
from tui_olg.worker.channel import Channel, Stopped, reporting
from tui_olg.worker.commands import Refresh
from tui_olg.worker.updates import Drawing, KernelDiagonal, Readout, Result, Share

# A job waits for these, if they have been started, so that nothing is computed twice.
AFTER = {
    Readout.GROUPINGS: [Readout.GROUPINGS],
    Readout.REGION_LAYOUT: [Readout.GROUPINGS],
    Readout.DIAMETER: [Readout.LAYOUT],
    Readout.ECCENTRICITIES: [Readout.DIAMETER],
    Readout.SHARE: [Readout.SHARE, Readout.LAMBDA2, Readout.DIAGONAL],
    Readout.GUARANTEE: [Readout.GUARANTEE, Readout.DIAGONAL],
    Readout.VERDICT: [Readout.VERDICT, Readout.GUARANTEE, Readout.SHARE],
    Readout.WHAT_IF: [Readout.DIAMETER, Readout.SHARE],
}


def failure_of(readout: Readout, error: Exception) -> Result:
    """What to tell the screen. An unexpected error also prints its traceback, shown on quitting."""
    if isinstance(error, MemoryError):
        return Result(readout, failure="there is not enough memory for it")
    if isinstance(error, LearnerError):
        print(error, file=sys.stderr)
    if isinstance(error, InputError):
        return Result(readout, failure=str(error).splitlines()[-1])
    traceback.print_exception(error)
    return Result(readout, failure=f"{type(error).__name__}: {error}")


class Background:
    """One graph's threads. After `abandon` they stop, and send nothing more."""

    def __init__(self, channel: Channel, dataset: Dataset) -> None:
        self._channel = channel
        self._dataset, self._structure = dataset, dataset.structure
        self._abandoned = False
        self._inputs: dict[Readout, object] = {}  # those that each was last started with
        self._threads: dict[Readout, threading.Thread] = {}
        self.largest_diagonal: dict[KernelOptions, Figure] = {}  # max Kᵢᵢ, once it is known

    def abandon(self) -> None:
        with self._channel.sending:
            self._abandoned = True

    def lay_out(self) -> None:
        def draw() -> Drawing:
            graph, points = self._dataset.graph, self._dataset.layout
            return Drawing((), np.arange(len(graph)), points, is_legible(graph, points))

        self._start(Readout.LAYOUT, draw)

    def lay_out_region(self, path: RegionPath, seed: int) -> None:
        def draw() -> Drawing:
            members = self._dataset.regions(seed).within(path).members
            graph = self._dataset.unedited_if_alike.graph.nameless_part(members)
            points = layout(graph)
            return Drawing(path, members, points, is_legible(graph, points))

        self._start(Readout.REGION_LAYOUT, draw, path)

    def group(self, wanted: tuple[GroupBy, ...], seed: int) -> None:
        def make() -> dict[GroupBy, Grouping]:
            return {by: vertex_grouping(self._dataset, seed, by) for by in wanted}

        self._start(Readout.GROUPINGS, make, wanted)

    def measure_distances(self) -> None:
        self.lay_out()
        self._start(Readout.DIAMETER, lambda: measures.diameter_figure(self._structure))
        self._start(Readout.ECCENTRICITIES, lambda: self._structure.eccentricities)

    def measure_share(self, session: Session) -> None:
        """λ₂ once, and then the share whenever the labels change."""
        labels, classes = session.labels(), session.classes

        def measure() -> Share:
            cut = measures.resistance_readout(session, labels)
            return Share(
                Figure(cut.share, cut.exact) if cut else None,
                Baselines.of(labels, len(classes)).chance or 0.0,
                cut.by_vertex if cut else None,
            )

        self._start(Readout.LAMBDA2, lambda: measures.lambda2_figure(self._structure))
        self._start(Readout.SHARE, measure, labels.tobytes(), classes)

    def find_guarantee(self, search: GuaranteeSearch) -> None:
        """The ceiling goes out in a snapshot, so there is nothing to send but a failure."""

        def find() -> None:
            search.result()
            self._channel.commands.put(Refresh())

        if not search.found:
            self._start(Readout.GUARANTEE, find, search)

    def give_verdict(self, session: Session) -> None:
        report = GraphReport(session)
        inputs = report.labels.tobytes(), session.classes, session.settings.kernel
        self._start(Readout.VERDICT, report.verdict, *inputs)

    def compare(self, before: Session, after: Session) -> None:
        """The figures before and after the edits. They depend on the labels and on the bound."""
        sides = GraphReport(before), GraphReport(after)
        inputs = after.labels().tobytes(), after.classes, measures.cut_readout(after)
        self._start(
            Readout.WHAT_IF,
            lambda: what_if.changes(*sides),
            after.learner,
            after.settings.kernel,
            *inputs,
        )

    def measure_diagonal(self, options: KernelOptions, in_use: bool) -> None:
        """In a thread or, if the trials will factorise this kernel anyway, here and now."""

        def measure(in_thread: bool = True) -> KernelDiagonal:
            kernel = self._structure.kernels(options)
            self.largest_diagonal[options] = largest = measures.largest_diagonal(kernel)
            if in_thread:  # the bound in the last snapshot was waiting for this
                self._channel.commands.put(Refresh())
            return KernelDiagonal(options, kernel.diagonal, largest)

        is_new = self._inputs.get(Readout.DIAGONAL) != (options,)
        if is_new and in_use and self._structure.kernels(options).covariance.inverse.direct:
            self._channel.send(Result(Readout.DIAGONAL, measure(in_thread=False)))
            self._inputs[Readout.DIAGONAL] = (options,)
        self._start(Readout.DIAGONAL, measure, options)

    def _start(self, readout: Readout, job: Callable[[], object], *inputs: object) -> None:
        """Start a thread, unless the inputs are unchanged. A result for older inputs is dropped."""
        if self._inputs.get(readout) == inputs:
            return
        earlier = [self._threads[each] for each in AFTER.get(readout, ()) if each in self._threads]

        def is_wanted() -> bool:
            return self._inputs[readout] == inputs and not self._abandoned

        def work() -> None:
            for other in earlier:
                other.join()
            name = threading.current_thread().name
            with suppress(Stopped), reporting(self._channel, name, lambda: self._abandoned):
                try:
                    result = Result(readout, job()) if is_wanted() else None
                except Exception as error:
                    result = failure_of(readout, error)
                with self._channel.sending:
                    if result and is_wanted() and (result.value is not None or result.failure):
                        self._channel.send(result)

        self._inputs[readout] = inputs
        self._threads[readout] = threading.Thread(target=work, daemon=True)
        self._threads[readout].start()
