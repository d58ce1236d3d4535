"""What differs between exploring a labelled graph and labelling one."""

from __future__ import annotations

from dataclasses import dataclass

from tui_olg.session.request import Request


@dataclass(frozen=True)
class Mode:
    """The screen finds its keys and its layout by `name`. Commands differ in `handlers.py`."""

    name: str
    knows_truth: bool  # so a wrong guess is a mistake, and there are bounds on them
    plays_ahead: bool  # many trials at a key, which esc can stop
    waits_for_kernel: bool  # for its exact diagonal, before the first trial
    hidden_columns: tuple[str, ...]
    empty_log: str

    @staticmethod
    def of(request: Request) -> Mode:
        return LABELLING if request.labelling else EXPLORING


EXPLORING = Mode(
    "exploring",
    knows_truth=True,
    plays_ahead=True,
    waits_for_kernel=True,
    hidden_columns=("probability",),
    empty_log="Press space for the first trial, or p to play.",
)
LABELLING = Mode(
    "labelling",
    knows_truth=False,
    plays_ahead=False,
    waits_for_kernel=False,
    hidden_columns=("eccentricity", "g", "active score"),
    empty_log="Each answer will be listed here.",
)
