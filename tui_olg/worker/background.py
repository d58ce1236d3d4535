"""The slow readouts of a graph, computed beside the trials."""

import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.progress import listening
from tui_olg.kernel.kernel import GraphKernel
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.bounds import Baselines
from tui_olg.session import what_if
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import Figure
from tui_olg.worker.channel import Channel, Reporter, Stopped
from tui_olg.worker.commands import Do
from tui_olg.worker.updates import Facts, Failure, KernelDiagonal, Message, Readout, Share

Jobs = dict[Readout, Callable[[], Message]]


def failure_of(readout: Readout, error: Exception) -> Failure:
    """An error that nobody expected also leaves its traceback, which is printed at the end."""
    if isinstance(error, MemoryError):
        return Failure(readout, "there is not enough memory for it")
    if isinstance(error, LearnerError):
        print(error, file=sys.stderr)
    if isinstance(error, InputError):
        return Failure(readout, str(error).splitlines()[-1])
    traceback.print_exception(error)
    return Failure(readout, f"{type(error).__name__}: {error}")


class Background:
    """One graph's threads. After `abandon` they stop, and send nothing more."""

    def __init__(self, channel: Channel, dataset: Dataset) -> None:
        self._channel = channel
        self._structure = structure = dataset.structure
        self._abandoned = False
        self._measuring: threading.Thread | None = None
        self._options: KernelOptions | None = None
        self._diagonal: KernelDiagonal | None = None
        self._shared: object = None  # the labels that the share is for
        self._started: set[Readout] = set()
        self._finished: dict[Readout, threading.Event] = defaultdict(threading.Event)
        self._compared: object = None
        self._jobs: Jobs = {
            Readout.LAYOUT: lambda: Facts(layout=dataset.layout),
            Readout.DIAMETER: lambda: Facts(diameter=measures.diameter_figure(structure)),
            Readout.ECCENTRICITIES: lambda: Facts(eccentricities=structure.eccentricities),
            Readout.LAMBDA2: lambda: Facts(lambda2=measures.lambda2_figure(structure)),
        }

    def abandon(self) -> None:
        with self._channel.sending:
            self._abandoned = True
        for waited_for in self._finished.values():
            waited_for.set()

    def measure_share(self, session: Session) -> None:
        """The share and the guarantee, again whenever the labels change."""
        labels, classes = session.labels(), session.classes
        basis = labels.tobytes(), classes

        def measure() -> Facts:
            if self._measuring:
                self._measuring.join()  # with the diagonal's factor the share is exact
            cut = measures.resistance_readout(session, labels)
            chance = Baselines.of(labels, len(classes)).chance or 0.0
            share = Share(cut.share, cut.exact, chance, cut.by_vertex) if cut else Share()
            found = self._structure.guarantee(labels, classes) if basis == self._shared else None
            facts = Facts(
                share=share, guarantee=Figure(found.mistakes, found.exact) if found else None
            )
            return facts if basis == self._shared else Facts()

        if basis != self._shared:
            self._shared = basis
            self._jobs[Readout.SHARE] = measure
            self._started.discard(Readout.SHARE)
            self.compute(Readout.LAMBDA2, Readout.SHARE)

    def compare(self, before: Session, after: Session) -> None:
        """Again whenever the labels change, or whether the bound applies."""
        basis = after.labels().tobytes(), after.classes, measures.cut_readout(after)
        if basis == self._compared:
            return
        self._compared, sides = basis, list(map(what_if.KeyFigures, (before, after)))
        needed = [self._finished[each] for each in (Readout.DIAMETER, Readout.SHARE)]

        def measure() -> Facts:
            for other_job in needed:  # so that nothing is computed twice
                other_job.wait()
            if self._abandoned:
                raise Stopped
            changes = what_if.changes(*sides)
            return Facts(what_if=changes if basis == self._compared else None)

        self._start({Readout.WHAT_IF: measure})

    def compute(self, *readouts: Readout) -> None:
        """Start on those that have not been started, one after another."""
        if jobs := {each: self._jobs[each] for each in readouts if each not in self._started}:
            self._start(jobs)
        self._started.update(readouts)

    def measure_diagonal(self, options: KernelOptions, in_use: bool) -> None:
        """An exact diagonal is waited for if trials use its kernel anyway; no other is."""
        if options == self._options:
            return
        kernels = self._structure.kernels
        if in_use and kernels(options).covariance.inverse.direct:
            self._diagonal = _diagonal_of(kernels(options))
            self._channel.send(self._diagonal)
            self._options = options
        else:
            self._options = options
            job: Jobs = {Readout.DIAGONAL: lambda: self._measure_aside(kernels(options))}
            self._measuring = self._start(job)

    def largest_diagonal(self, options: KernelOptions) -> Figure | None:
        """max Kᵢᵢ, or None while it is pending."""
        diagonal = self._diagonal
        return diagonal.largest if diagonal and diagonal.options == options else None

    def _measure_aside(self, kernel: GraphKernel) -> KernelDiagonal:
        diagonal = _diagonal_of(kernel)
        if kernel.options == self._options:
            self._diagonal = diagonal
            self._channel.commands.put(Do.REFRESH)
        return diagonal

    def _start(self, jobs: Jobs) -> threading.Thread:
        finished = {readout: self._finished[readout] for readout in jobs}
        thread = threading.Thread(target=self._work, args=(jobs, finished), daemon=True)
        thread.start()
        return thread

    def _work(self, jobs: Jobs, finished: dict[Readout, threading.Event]) -> None:
        def listen(task: str, share_done: float | None) -> None:
            if self._abandoned:
                raise Stopped
            reporter.beat(task, share_done)

        reporter = Reporter(self._channel, threading.current_thread().name)
        with reporter, listening(listen), suppress(Stopped):
            for readout, job in jobs.items():
                try:
                    message = job()
                except Exception as error:
                    message = failure_of(readout, error)
                finished[readout].set()
                with self._channel.sending:
                    if not self._abandoned:
                        self._channel.send(message)


def _diagonal_of(kernel: GraphKernel) -> KernelDiagonal:
    return KernelDiagonal(kernel.options, kernel.diagonal, measures.largest_diagonal(kernel))
