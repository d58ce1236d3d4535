"""What `olg run` reports, and the same as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.batches import ROWS_AT_ONCE
from tui_olg.base.text import quoted
from tui_olg.learning.incidents import Burst, find_incidents
from tui_olg.learning.loop import CHANGED_LABEL
from tui_olg.learning.trial import Outcomes, confusion
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.figures import Risk, RunReadout
from tui_olg.session.readouts.group_report import group_rows
from tui_olg.session.session import Session

Columns = dict[str, list[Any]]


def run_json(session: Exploration, readout: RunReadout, by: str | None = None) -> dict[str, Any]:
    classes, outcomes = session.classes.names, session.outcomes()
    is_listed = session.listed is not None and not session.plan.recorded  # which had an order
    found = find_incidents(outcomes)
    return {
        "vertices": len(session.graph),
        "edges": session.graph.edge_count,
        "learner": str(session.settings.learner),
        **asdict(readout.overall),
        "guarantee": readout.ceiling.guarantee.mistakes.value if readout.ceiling else None,
        "ceiling": readout.ceiling.left if readout.ceiling else None,
        "majority_mistakes": readout.majority_mistakes,
        "repeat_mistakes": readout.repeat_mistakes,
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
        "changes": [change._asdict() for change in found.changes],
        "bursts": [{"cause": cause, **stretch._asdict()} for cause, stretch in found.bursts],
        **({"groups": group_rows(session, by)} if by else {}),
    }


def _true_error(risk: Risk) -> dict[str, Any]:
    mean = risk.mean_error
    return {
        "mean": mean and mean.value,
        "sampled": bool(mean and not mean.exact),
        "last": risk.error,
    }


def _parts(session: Session) -> Iterator[slice]:
    """There is always one, though it may be empty."""
    starts = range(0, max(1, session.trial_count), ROWS_AT_ONCE)
    return (slice(start, start + ROWS_AT_ONCE) for start in starts)


def _named(names: Sequence[str], places: Ints) -> list[str]:
    return list(map(names.__getitem__, places.tolist()))


def _guess_columns(session: Session, outcomes: Outcomes, prefix: str = "") -> Columns:
    return {
        f"{prefix}prediction": _named(session.classes.names, outcomes.prediction),
        f"{prefix}score": (outcomes.score + 0.0).tolist(),  # never −0
    }


def _trial_columns(session: Session, outcomes: Outcomes) -> Columns:
    has_norm = not np.isnan(outcomes.norm_sq).all()
    return {
        "vertex": _named(session.graph.names, outcomes.vertex),
        "label": _named(session.classes.names, outcomes.label),
        **_guess_columns(session, outcomes),
        "mistake": outcomes.mistake.tolist(),
        "active": outcomes.active.tolist(),
        "norm_sq": outcomes.norm_sq.tolist() if has_norm else [None] * len(outcomes),
    }


def _as_rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def trial_rows(session: Session) -> Iterator[dict[str, Any]]:
    outcomes = session.outcomes()
    for part in _parts(session):
        yield from _as_rows(_trial_columns(session, outcomes[part]))


def trial_log(session: Exploration, rival: str | None) -> Iterator[Sequence[object]]:
    """A header, then each trial with the mistakes so far, a rival's guess and a log's columns."""
    outcomes, log, rows = session.outcomes(), session.log, session.trials.row
    mistakes_so_far = np.cumsum(outcomes.mistake)
    logs_names = () if log is None else log.columns.names
    for part in _parts(session):
        own = {
            "trial": list(range(1, len(outcomes) + 1)[part]),
            **_trial_columns(session, outcomes[part]),
            "mistakes": mistakes_so_far[part].tolist(),
            **(_guess_columns(session, session.outcomes(rival)[part], "against_") if rival else {}),
        }
        if part.start == 0:
            yield [*own, *(f"log_{name}" if name in own else name for name in logs_names)]
        cells = [log.values(name, rows[part]) for name in logs_names if log is not None]
        yield from zip(*own.values(), *cells, strict=True)


def disagreements(session: Session, rival: str) -> dict[str, Any]:
    """Where another learner, on the same trials, predicts otherwise."""
    ours, theirs = session.outcomes(), session.outcomes(rival)
    places = np.flatnonzero(ours.prediction != theirs.prediction)
    own = _trial_columns(session, ours[places])
    columns = {
        "trial": (places + 1).tolist(),
        **{key: own[key] for key in ("vertex", "label", "prediction", "score")},
        **_guess_columns(session, theirs[places], "against_"),
    }
    return {
        "learner": str(rival),
        "mistakes": session.mistakes(rival),
        "disagreements": _as_rows(columns),
    }


def trial_notices(session: Session) -> list[str]:
    """Each kind of notice once, with the first trial that gave it."""
    notices, lines = session.outcomes().notice.tolist(), []
    for notice, count in Counter(filter(None, notices)).items():
        first = notices.index(notice) + 1
        more = f" and {count - 1:,} more" if count > 1 else ""
        which = f" ({_earlier_label(session, first)})" if notice == CHANGED_LABEL else ""
        lines.append(f"trial {first:,}{more}: {notice}{which}")
    return lines


def _earlier_label(session: Session, trial: int) -> str:
    steps, place = session.steps, session.given + trial - 1
    vertex = steps[place].vertex
    earlier = int(np.flatnonzero(steps.vertex[:place] == vertex)[-1])
    when = f"in trial {session.trial_at(earlier):,}" if earlier >= session.given else "at the start"
    return f"{quoted(session.graph.names[vertex])} was {quoted(steps[earlier].label)} {when}"


def burst_sentence(session: Session, burst: Burst) -> str:
    step, (first, last, mistakes) = session.trials[burst.cause - 1], burst.stretch
    label = f"{quoted(session.graph.names[step.vertex])} was given {quoted(step.label)}"
    return (
        f"Trial {burst.cause:,}, where {label}, set off a burst: "
        f"{mistakes:,} mistakes in trials {first:,} to {last:,}."
    )
