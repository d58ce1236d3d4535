"""Where a comparison's runs are measured, and their means, with intervals for what was repeated."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

Summary = dict[str, Any]
TOTALS = (
    "mistakes",
    "passive_mistakes",
    "seconds",
    "bound",
    "majority_mistakes",
    "repeat_mistakes",
)
# A line between two points moves any change that lies between them, so the points are close.
MOST_EVEN_COUNTS = 500
ROUND_COUNTS = (10, 11, 13, 15, 17, 20, 23, 26, 30, 35, 40, 45, 50, 60, 70, 80, 90)  # a decade's


class Checkpoints(NamedTuple):
    labels: list[int]  # the error is measured after each, which in passive trials costs a solve
    trials: list[int]  # the mistakes are counted after each

    @classmethod
    def of(cls, active: int, trials: int) -> Self:
        rounds = {count * 10**power // 10 for power in range(8) for count in ROUND_COUNTS}
        labels = sorted(count for count in rounds | _evenly(active) if count <= trials)
        return cls(labels, sorted({*labels, *_evenly(trials)}))


def _evenly(last: int) -> set[int]:
    return set(np.linspace(0, last, MOST_EVEN_COUNTS + 1).round().astype(int).tolist()) - {0}


class PlayedRun(NamedTuple):
    """The lists have an entry for each checkpoint."""

    mistakes: int
    passive_mistakes: int
    seconds: float
    bound: float | None
    majority_mistakes: int
    repeat_mistakes: int | None
    errors: list[float | None]
    mistakes_by: list[int]
    majority_by: list[int]

    def totals(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in TOTALS}


class _Figure(NamedTuple):
    """A row of values for each combination, and whether the row is more than one run over again."""

    values: np.ndarray
    repeated: np.ndarray

    def summary(self, row: int) -> Summary | None:
        if np.isnan(self.values[row]).any():
            return None
        return _mean_and_interval(self.values[row], self.repeated[row])

    def ranked_summary(self, row: int) -> Summary:
        """With the difference from the best row, repeat by repeat."""
        best = self.values.mean(axis=1).argmin()
        gaps, both_repeated = self.values[row] - self.values[best], self.repeated[[row, best]].all()
        own = _mean_and_interval(self.values[row], self.repeated[row])
        return own | {"over_best": _mean_and_interval(gaps, both_repeated)}


def summaries_of(
    played: Sequence[PlayedRun], checkpoints: Checkpoints, repeats: int, fixed: Sequence[float]
) -> list[dict[str, Any]]:
    """One for each combination, whose first `fixed` trials are the same whatever the seed.

    The runs are by graph, then by combination, then by repeat. With several graphs, a value is one
    graph's mean, as its orders are no fresh evidence about other graphs.
    """

    def table(field: str) -> np.ndarray:
        """By checkpoint if there are any, then by graph, combination and repeat. None is NaN."""
        values = np.array([getattr(run, field) for run in played])
        values = values.astype(float) if values.dtype == object else values
        return values.T.reshape(*values.shape[1:], graphs, len(fixed), repeats)

    def figure(values: np.ndarray, trials: int) -> _Figure:
        if graphs > 1:
            return _Figure(values.mean(axis=2).T, np.ones(len(fixed), dtype=bool))
        reshuffled = (trials > np.array(fixed)) & (repeats > 1)
        varies = np.ptp(values[0], axis=1) > 0  # a learner may draw lots of its own
        return _Figure(values[0], reshuffled | varies)

    def curve(field: str, counts: list[int]) -> dict[int, _Figure]:
        points = zip(counts, table(field), strict=True)
        return {count: figure(own, count) for count, own in points if not np.isnan(own).any()}

    graphs = len(played) // (len(fixed) * repeats)
    totals = {key: figure(table(key), max(checkpoints.trials, default=0)) for key in TOTALS}
    errors = curve("errors", checkpoints.labels)
    mistakes = curve("mistakes_by", checkpoints.trials)
    majority = curve("majority_by", checkpoints.trials)

    def cumulative(row: int, count: int) -> Summary:
        made, by_majority = mistakes[count], float(majority[count].values[row].mean())
        own = _mean_and_interval(made.values[row], made.repeated[row])
        return {"trials": count, **own, "majority": by_majority}

    return [
        {
            **{key: total.summary(row) for key, total in totals.items()},
            "mistakes": totals["mistakes"].ranked_summary(row),
            "error": [{"labels": at, **error.ranked_summary(row)} for at, error in errors.items()],
            "cumulative": [cumulative(row, count) for count in mistakes],
        }
        for row in range(len(fixed))
    ]


def _mean_and_interval(values: np.ndarray, repeated: bool | np.bool_) -> Summary:
    """Student's 95% interval for the mean."""
    mean, count = float(values.mean()), len(values)
    if not repeated:
        return {"mean": mean, "low": None, "high": None, "values": values.tolist()}
    half = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5)
    return {"mean": mean, "low": mean - half, "high": mean + half, "values": values.tolist()}
