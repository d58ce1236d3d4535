"""The one sentence that says what decided a prediction."""

from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.ink import BOLD, Line, line
from tui_olg.tui.state import State
from tui_olg.worker.updates import Agreement, Cause, Neighbourhood, Reasons

DECIDERS = {
    Cause.OWN_LABEL: "its own earlier labels",
    Cause.NEIGHBOURS: "its neighbours",
    Cause.FURTHER_OFF: "distant labels",
    Cause.UNTOLD: "other evidence",
}


def why(state: State, reasons: Reasons, past: bool) -> list[Line]:
    """Its wordings, the fullest first. `past` is for a trial that has been played."""
    is_, are = ("was", "were") if past else ("is", "are")
    if reasons.cause is Cause.NO_LABELS:
        wordings = [line("No label had been revealed yet, so it is a blind guess.")]
        wordings.append(line("No label was known yet."))
    elif reasons.cause is Cause.TIE:
        wordings = [line(f"The scores {are} tied, and a tie goes to the later class.")]
        wordings.append(line(f"The scores {are} tied."))
    elif reasons.own_label != UNKNOWN:
        wordings = [_from_its_own_label(state, reasons, is_), _briefly(state, reasons)]
    else:
        wordings = [_from_its_neighbours(state, reasons, is_, are)]
        wordings += [*_beside_the_neighbours(reasons), _briefly(state, reasons)]
    return [line(("Why: ", BOLD), wording) for wording in wordings]


def _beside_the_neighbours(reasons: Reasons) -> list[Line]:
    """A short wording that still says whose side most of them took."""
    agreement = reasons.neighbourhood.agreement
    if reasons.cause is not Cause.FURTHER_OFF:
        return []
    if agreement is Agreement.FOR:
        return [line("Distant labels decided, and most neighbours agreed.")]
    if agreement is Agreement.AGAINST:
        return [line("Distant labels outweighed most neighbours.")]
    return []


def _briefly(state: State, reasons: Reasons) -> Line:
    if reasons.cause is Cause.UNTOLD:
        return line(f"{state.now.learner} does not say.")
    return line(f"{DECIDERS[reasons.cause].capitalize()} decided.")


def _from_its_own_label(state: State, reasons: Reasons, is_: str) -> Line:
    fact = line(f"It {is_} already labelled ", state.class_text(reasons.own_label))
    agrees = reasons.own_label == reasons.prediction
    if agrees and reasons.cause is Cause.OWN_LABEL:
        return line(fact, " itself.")
    return line(fact, _agreeing(state, reasons) if agrees else _outweighed(reasons))


def _from_its_neighbours(state: State, reasons: Reasons, is_: str, are: str) -> Line:
    around, guess = reasons.neighbourhood, state.class_text(reasons.prediction)
    if around.agreement is Agreement.NONE_LABELLED:
        return line(f"No neighbour {is_} labelled yet", _from_afar(state, reasons))
    is_split = around.agreement is Agreement.SPLIT
    if is_split:
        fact = line(f"Its labelled neighbours {are} evenly split")
    else:
        fact = _most_neighbours(state, around, is_, are)
    if reasons.cause is not Cause.NEIGHBOURS:
        if is_split:
            return line(fact, f", and {DECIDERS[reasons.cause]} tipped it.")
        agrees = around.agreement is Agreement.FOR
        return line(fact, _agreeing(state, reasons) if agrees else _outweighed(reasons))
    if reasons.repelled:  # a label may push a vertex away from its own class
        return line(fact, ", and the neighbours' net pull ", is_, " to ", guess, ".")
    if around.agreement is Agreement.FOR:
        return line(fact, ".")
    return line(fact, ", and the " if is_split else ", but the ", guess, " side pulled harder.")


def _agreeing(state: State, reasons: Reasons) -> str:
    """After a fact that agrees with the prediction, and yet is not known to be its cause."""
    if reasons.cause is Cause.UNTOLD:
        return f"; {state.now.learner} does not say what decided."
    return f", and {DECIDERS[reasons.cause]} added the most."


def _outweighed(reasons: Reasons) -> str:
    return f", but {DECIDERS[reasons.cause]} outweighed that."


def _from_afar(state: State, reasons: Reasons) -> Line:
    now = state.now
    if reasons.cause is Cause.UNTOLD:
        return line(f", so {DECIDERS[reasons.cause]} decided.")
    if not reasons.repelled:
        return line(", so distant ", state.class_text(reasons.prediction), " labels decided.")
    if len(now.classes) == 2 and now.uses_kernel and now.settings.kernel.plain:
        others = state.class_text(reasons.runner_up)
        return line(", and distant ", others, " labels count against their own class.")
    return line(", so distant labels decided.")


def _most_neighbours(state: State, around: Neighbourhood, is_: str, are: str) -> Line:
    seen = around.labels[around.labels != UNKNOWN]
    count, of_class = int((seen == around.commonest).sum()), state.class_text(around.commonest)
    verb = is_ if count == 1 else are
    if count == len(seen):
        whole = {1: "Its one labelled neighbour", 2: "Both its labelled neighbours"}
        return line(whole.get(count, f"All {count:,} labelled neighbours"), f" {verb} ", of_class)
    share = f", with {around.commonest_share:.0%} of the weight"
    text = line(f"{count:,} of its {len(seen):,} labelled neighbours {verb} ", of_class)
    return text if state.scene.weights is None else line(text, share)
