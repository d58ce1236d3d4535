"""The worker process's entry point."""

import os
import traceback

from tui_olg.worker.channel import Channel
from tui_olg.worker.updates import Exit


def main() -> None:
    channel = Channel()
    try:
        from tui_olg.worker.engine import Engine  # slow, and by now a quit is heard

        ending = Engine(channel).serve()
    except Exception:
        ending = Exit(["olg has crashed:", *traceback.format_exc().splitlines()], 1)
    channel.send(ending)
    os._exit(0)  # without waiting for the threads that are still computing


if __name__ == "__main__":
    main()
