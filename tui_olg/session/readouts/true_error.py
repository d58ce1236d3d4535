"""A session's risk bound, and the true error that it bounds."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.learning.risk import risk_bound
from tui_olg.session.base import Session
from tui_olg.session.readouts.figures import Figure, Risk


def risk_of(session: Session) -> Risk:
    loop = session.catch_up()
    marks = session.marks()
    passive = np.flatnonzero(marks.passive)
    error = loop.error(session.known) if session.oracle and session.position else None
    if not len(passive):
        return Risk(None, "there has been no passive trial", error=error)
    if not marks.drawn[passive].all():
        return Risk(None, "the order was not random", error=error)
    bound = risk_bound(len(passive), int(loop.tally.passive_mistakes(session.position)))
    if not loop.errors:
        return Risk(bound, error=error)
    positions, errors = error_curve(session)
    mean = float(np.interp(passive, positions + session.given, errors).mean())
    return Risk(bound, "", Figure(mean, all(place in loop.errors for place in passive)), error)


def error_curve(session: Session) -> tuple[Ints, Floats]:
    """Some numbers of trials up to the position, and the error on the unrevealed after each."""
    loop = session.catch_up()
    errors = {at: error for at, error in loop.errors.items() if at < session.position}
    if session.oracle and session.position and (now := loop.error(session.known)) is not None:
        errors[session.position] = now
    return np.array(list(errors), dtype=int) - session.given, np.array(list(errors.values()))
