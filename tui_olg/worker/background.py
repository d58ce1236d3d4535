"""The slow readouts of a graph, computed beside the trials."""

import threading
from collections.abc import Callable
from contextlib import suppress

from tui_olg.base.errors import InputError
from tui_olg.base.progress import listening
from tui_olg.graph.layout import layout
from tui_olg.kernel.kernel import Kernel
from tui_olg.learning.structure import Structure
from tui_olg.study.readouts import measures
from tui_olg.study.readouts.figures import Figure
from tui_olg.worker.channel import Channel, Pulse, Stopped
from tui_olg.worker.commands import Do
from tui_olg.worker.messages import Diagonal, Facts, Message, Notice


class Background:
    """One graph's threads. After `abandon` they stop, and send nothing more."""

    def __init__(self, channel: Channel, structure: Structure) -> None:
        self._channel = channel
        self._structure = structure
        self._abandoned = False
        self._kernel: Kernel | None = None
        self._diagonal: Diagonal | None = None
        self._start(
            "distances",
            lambda: Facts(layout=layout(structure.graph)),
            lambda: Facts(diameter=measures.diameter_figure(structure)),
            lambda: Facts(eccentricities=structure.eccentricities),
        )

    def abandon(self) -> None:
        with self._channel.sending:
            self._abandoned = True

    def largest_diagonal(self, kernel: Kernel) -> Figure | None:
        """max Kᵢᵢ. An exact diagonal is waited for, since trials use it; an estimate is not."""
        if self._kernel is None or kernel.options != self._kernel.options:
            jobs: list[Callable[[], Message]] = []
            if kernel.covariance.inverse.direct:
                self._channel.send(self._measure(kernel))
            else:
                jobs.append(lambda: self._measure(kernel))
            if self._kernel is None:
                jobs.append(lambda: Facts(lambda2=measures.lambda2_figure(self._structure)))
            self._kernel = kernel
            self._start("spectrum", *jobs)
        diagonal = self._diagonal
        return diagonal.largest if diagonal and diagonal.options == kernel.options else None

    def _measure(self, kernel: Kernel) -> Diagonal:
        diagonal = Diagonal(kernel.options, kernel.diagonal, measures.largest_diagonal(kernel))
        if kernel.covariance.inverse.direct:
            self._diagonal = diagonal
        elif self._kernel is kernel:
            self._diagonal = diagonal
            self._channel.commands.put(Do.REFRESH)
        return diagonal

    def _start(self, name: str, *jobs: Callable[[], Message]) -> None:
        threading.Thread(target=self._work, args=(name, jobs), daemon=True).start()

    def _work(self, name: str, jobs: tuple[Callable[[], Message], ...]) -> None:
        def listen(task: str, share_done: float | None) -> None:
            if self._abandoned:
                raise Stopped
            pulse.beat(task, share_done)

        with Pulse(self._channel, name) as pulse, listening(listen), suppress(Stopped):
            for job in jobs:
                try:
                    message = job()
                except (InputError, MemoryError) as error:
                    message = Notice(str(error) or "a readout ran out of memory", error=True)
                with self._channel.sending:
                    if not self._abandoned:
                        self._channel.send(message)
