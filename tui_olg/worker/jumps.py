"""Going to the next or the previous trial of some kind."""

from collections.abc import Callable, Sequence

from tui_olg.base.progress import as_part_of
from tui_olg.learning.trial import Outcome
from tui_olg.session.exploration import Exploration

Wanted = Callable[..., bool]  # given a trial's outcome under each learner
SINGLY = 8  # trials played one by one, since going back from too far costs a solve


def go_to_next(session: Exploration, learners: Sequence[str], wanted: Wanted) -> bool:
    """Stand just after it. If there is none, stay, and return False."""
    start, held = session.trial_count, session.held
    while True:
        searched = session.trial_count
        with as_part_of("looking ahead", (searched - start) / max(1, session.total - start)):
            session.go_to(searched + max(1, (searched - start) // SINGLY))
            if _land(session, learners, wanted, range(searched, session.trial_count)):
                return True
        if session.trial_count == searched:
            session.go_to(start)
            session.held = held
            return False


def go_to_previous(session: Exploration, learners: Sequence[str], wanted: Wanted) -> bool:
    return _land(session, learners, wanted, range(session.trial_count - 2, -1, -1))


def _land(session: Exploration, learners: Sequence[str], wanted: Wanted, trials: range) -> bool:
    played: list[list[Outcome]] = [
        session.follow(learner, session.position).outcomes for learner in learners
    ]
    for trial in trials:
        if wanted(*(outcomes[session.given + trial] for outcomes in played)):
            session.go_to(trial + 1)
            return True
    return False
