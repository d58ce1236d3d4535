"""What `olg run` reports, and the same as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import count, pairwise
from typing import Any

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.files.tables.column import heading_key
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.learning.incidents import ValueGroup, by_value, stretches
from tui_olg.learning.loop import CHANGED_LABEL
from tui_olg.learning.trial import confusion
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.figures import Risk, RunReadout
from tui_olg.session.session import Session

RIVAL_KEYS = ("against_prediction", "against_score")


def run_json(session: Exploration, readout: RunReadout, by: str | None = None) -> dict[str, Any]:
    classes, outcomes = session.classes.names, session.outcomes()
    is_listed = session.listed is not None and not session.plan.recorded  # which had an order
    return {
        "vertices": len(session.graph),
        "edges": session.graph.edge_count,
        "learner": str(session.settings.learner),
        **asdict(readout.overall),
        "majority_mistakes": readout.majority_mistakes,
        "per_class": {name: asdict(own) for name, own in readout.per_class.items()} or None,
        "estimated": list(readout.estimated),
        "risk_bound": readout.risk.bound,
        "true_error": _true_error(readout.risk),
        "confusion": {
            label: {guess: times for guess, times in zip(classes, row, strict=True) if times}
            for label, row in zip(classes, confusion(outcomes, len(classes)).tolist(), strict=True)
        },
        "settings": session.settings.as_json(is_listed),
        "trials": trial_rows(session),
        **session.dataset.reading_json(),
        "changes": rate_changes(session),
        **({"groups": [group._asdict() for group in groups(session, by)]} if by else {}),
    }


def _true_error(risk: Risk) -> dict[str, Any]:
    mean = risk.mean_error
    return {
        "mean": mean and mean.value,
        "sampled": bool(mean and not mean.exact),
        "last": risk.error,
    }


def trial_rows(session: Session) -> list[dict[str, Any]]:
    names, classes = session.graph.names, session.classes.names
    return [
        {
            "vertex": names[outcome.move.vertex],
            "label": classes[outcome.move.label],
            "prediction": classes[outcome.prediction],
            "score": outcome.score + 0.0,
            "mistake": outcome.mistake,
            "active": outcome.move.active,
            "norm_sq": outcome.norm_sq,
        }
        for outcome in session.outcomes()
    ]


def trial_log(session: Exploration, rival: str | None) -> Iterator[list[object]]:
    """A header, then each trial with the mistakes so far, a rival's guess and a log's columns."""
    keys = ["vertex", "label", "prediction", "score", "mistake", "active", "norm_sq"]
    own = ["trial", *keys, "mistakes", *(RIVAL_KEYS if rival else ())]
    columns = session.columns.names if session.columns else ()
    yield [*own, *(f"log_{name}" if name in own else name for name in columns)]
    rows, mistakes = trial_rows(session), 0
    guesses = _guesses(session, rival) if rival else [{}] * len(rows)
    for number, row, guess, step in zip(count(1), rows, guesses, session.trials):
        mistakes += row["mistake"]
        cells = step.cells or [""] * len(columns)
        yield [number, *(row[key] for key in keys), mistakes, *guess.values(), *cells]


def _guesses(session: Session, rival: str) -> list[dict[str, Any]]:
    names = session.classes.names
    pairs = ((names[other.prediction], other.score + 0.0) for other in session.outcomes(rival))
    return [dict(zip(RIVAL_KEYS, pair, strict=True)) for pair in pairs]


def disagreements(session: Session, rival: str) -> dict[str, Any]:
    """Where another learner, on the same trials, predicts otherwise."""
    pairs = list(zip(trial_rows(session), _guesses(session, rival), strict=True))
    shared = ("vertex", "label", "prediction", "score")
    return {
        "learner": str(rival),
        "mistakes": session.mistakes(rival),
        "disagreements": [
            {"trial": number, **{key: row[key] for key in shared}, **guess}
            for number, (row, guess) in enumerate(pairs, 1)
            if row["prediction"] != guess["against_prediction"]
        ],
    }


def trial_notices(session: Session) -> list[str]:
    """Each kind of notice once, with the first trial that gave it."""
    trials: dict[str, list[int]] = {}
    for number, outcome in enumerate(session.outcomes(), 1):
        if outcome.notice:
            trials.setdefault(outcome.notice, []).append(number)
    lines = []
    for notice, (first, *later) in trials.items():
        more = f" and {len(later):,} more" if later else ""
        which = f" ({_earlier_label(session, first)})" if notice == CHANGED_LABEL else ""
        lines.append(f"trial {first:,}{more}: {notice}{which}")
    return lines


def _earlier_label(session: Session, trial: int) -> str:
    *before, step = session.steps[: session.given + trial]
    place = max(at for at, other in enumerate(before) if other.vertex == step.vertex)
    when = f"in trial {place + 1 - session.given:,}" if place >= session.given else "at the start"
    return f"{quoted(session.graph.names[step.vertex])} was {quoted(before[place].label)} {when}"


def mistake_flags(session: Exploration) -> Mask:
    return np.array([outcome.mistake for outcome in session.outcomes()], dtype=bool)


def column_for(session: Exploration, wanted: str) -> str:
    """The one that `--by` means. The vertex and the label count as columns."""
    names = [*(session.columns.names if session.columns else ()), "vertex", "label"]
    alike = (name for name in names if heading_key(name) == heading_key(wanted))
    if found := wanted if wanted in names else next(alike, None):
        return found
    there = listed(dict.fromkeys(names), 20)
    raise InputError(Flag("by"), f": there is no column {quoted(wanted)}; they are {there}")


def groups(session: Exploration, wanted: str) -> list[ValueGroup]:
    name, columns = column_for(session, wanted), session.columns or LogColumns()
    steps = session.trials
    if name in columns.names:
        values = [columns.value(step.cells, name) for step in steps]
    else:
        names = session.graph.names
        values = [step.label if name == "label" else names[step.vertex] for step in steps]
    return by_value(values, mistake_flags(session))


def rate_changes(session: Exploration) -> list[dict[str, Any]]:
    return [
        {"trial": later.first, "before": one.rate, "after": later.rate}
        for one, later in pairwise(stretches(mistake_flags(session)))
    ]
