"""Why a vertex was predicted as it was, and what its label then did, in sentences."""

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.tui.drawing.ink import DIM, Line, cell, centred_bar, cut, flow, line, width_of
from tui_olg.tui.state import State
from tui_olg.worker.updates import Cause, Effect, Reasons

LEAST_PULL = 5e-4  # less would show as 0.000
PULL_WIDTH, WIDEST_HALF_BAR, NARROWEST_HALF_BAR = 8, 8, 3
MOST_NEIGHBOURS = 200


def cause_of(state: State, reasons: Reasons, past: bool) -> Line:
    """One sentence."""

    def verb(then: str, now: str) -> str:
        return then if past else now

    guess = state.class_text(reasons.prediction)
    match reasons.cause:
        case Cause.NO_LABELS:
            return line(f"No label {verb('had', 'has')} been revealed yet, so it is a blind guess.")
        case Cause.TIE:
            return line(f"The scores {verb('were', 'are')} tied, and a tie goes to the last class.")
        case Cause.OWN_LABEL:
            return line(f"It {verb('had been', 'has been')} labelled ", guess, " itself.")
        case Cause.NEIGHBOURS:
            # A neighbour whose trial caused no update agrees, and yet does not pull.
            far = f", and distant labels {verb('added', 'add')} even more"
            return line(_most_neighbours(state, reasons, past), far * reasons.far_decided, ".")
        case Cause.NO_NEIGHBOURS:
            fact = line(f"No neighbour {verb('was', 'is')} labelled yet")
            if reasons.repelled and state.now.uses_kernel and state.now.settings.kernel.plain:
                others = state.class_text(1 - reasons.prediction) if _is_binary(state) else "other"
                return line(
                    fact, ", and far away, ", others, " labels count against their own class."
                )
            effect = line(", so distant ", guess, f" labels {verb('decided', 'decide')}")
            return line(fact, effect if reasons.far_decided else "", ".")
        case Cause.SPLIT:
            fact = line(f"Its labelled neighbours {verb('were', 'are')} evenly split")
            joint, far = ", and ", verb("tipped it", "tip it")
        case Cause.OUTWEIGHED:
            fact = _most_neighbours(state, reasons, past)
            joint, far = ", but ", verb("outweighed", "outweigh") + " that"
    if reasons.far_decided:
        return line(fact, f"{joint}distant labels {far}.")
    if reasons.near is not None and reasons.prediction in reasons.neighbour_labels:
        return line(fact, f"{joint}the ", guess, f" side {verb('pulled', 'pulls')} harder.")
    return line(fact, f"{joint}other evidence {far}.")


def _is_binary(state: State) -> bool:
    return len(state.now.classes) == 2


def _most_neighbours(state: State, reasons: Reasons, past: bool) -> Line:
    seen = reasons.neighbour_labels[reasons.neighbour_labels != UNKNOWN]
    count, of_class = int((seen == reasons.commonest).sum()), state.class_text(reasons.commonest)
    verb = [["are", "is"], ["were", "was"]][past][count == 1]
    if count == len(seen):
        whole = {1: "Its one labelled neighbour", 2: "Both its labelled neighbours"}
        return line(whole.get(count, f"All {count:,} labelled neighbours"), f" {verb} ", of_class)
    text = line(f"{count:,} of its {len(seen):,} labelled neighbours {verb} ", of_class)
    weighted = state.scene.weights is not None
    return line(text, f", with {reasons.commonest_share:.0%} of the weight" * weighted)


def _score_of(state: State, label: int) -> Line:
    return line("score") if _is_binary(state) else line("score for ", state.class_text(label))


def score_parts(state: State, reasons: Reasons, score: float, past: bool) -> Line:
    verb = " was " if past else " is "
    text = line("Its ", _score_of(state, reasons.prediction), verb, state.signed(score))
    if _is_binary(state):
        text += line(" (+ means ", state.glyph(1), ")")
    near, far = reasons.near, reasons.far
    if near is None or far is None or min(abs(near), abs(far)) < LEAST_PULL:
        return line(text, ".")
    parts = f": {state.signed(near)} from neighbours, {state.signed(far)} from further off."
    return line(text, parts)


def effect_of(state: State, effect: Effect, prediction: int) -> Line:
    """What the trial's label did to the learner."""
    if effect.moved is None and not effect.changed:
        return line("The label changed nothing.")
    text = line("The label ")
    if effect.moved is not None:
        before, after = state.signed(effect.score_before), state.signed(effect.score_after)
        if before == after:
            text += line("barely moved it")
        elif _is_binary(state) or effect.moved == prediction:
            text += line(f"moved it to {after}")
        else:
            text += line("moved its ", _score_of(state, effect.moved), f" from {before} to {after}")
        text += line(", and " if effect.changed else "")
    others = counted(effect.changed, "other guess", "other guesses")
    judged = {"right": effect.mended, "wrong": effect.spoilt}
    if state.labels_hidden or not state.mode.knows_truth:
        judged = {}
    if not effect.changed:
        return line(text, ".")
    if every := [word for word, count in judged.items() if count == effect.changed]:
        return line(text, f"made {others} {every[0]}.")
    counts = ", ".join(f"{count:,} to {word}" for word, count in judged.items() if count)
    return line(text, f"changed {others}", f": {counts}." if counts else ".")


def pull_lines(state: State, reasons: Reasons, width: int) -> list[Line]:
    """The labels that make up most of the score, and each class's together."""
    if not reasons.pulls:
        return []
    rows = [
        (line(state.glyph(label), " ", state.scene.names[other]), state.colours[label], share)
        for other, label, share in reasons.pulls
    ]
    if abs(reasons.other_pull) >= LEAST_PULL:
        rows.append((line(("all others", DIM)), DIM, reasons.other_pull))
    scale = max(abs(share) for _, _, share in rows)
    room = width - PULL_WIDTH - 4  # the indent, a space and the axis
    name_width = min(room - 2 * NARROWEST_HALF_BAR, max(width_of(name) for name, _, _ in rows))
    half = min(WIDEST_HALF_BAR, (room - name_width) // 2)
    lines = [line(("the labels that pull hardest", DIM))]
    for name, style, share in rows:
        number = cell(state.signed(share, 3), PULL_WIDTH, right=True)
        bar = centred_bar(share / scale, half, style)
        lines.append(line("  ", cell(name, max(1, name_width)), number, " ", bar))
    ranked = sorted(enumerate(reasons.by_class), key=lambda each: -abs(each[1]))
    sums = [line(state.glyph(label), f" {state.signed(pull)}") for label, pull in ranked if pull]
    return lines + flow([line(("by class", DIM)), *sums], width, indent=2)


def neighbour_lines(
    state: State, vertex: int, seen: Ints, row: VertexRow, width: int
) -> list[Line]:
    """`seen` has the label of each that is revealed. They come first, the heaviest edges first."""
    neighbours, weights = state.neighbours(vertex), state.weights(vertex)
    counts = np.bincount(seen[seen != UNKNOWN])
    present = [label for label in np.argsort(-counts, kind="stable").tolist() if counts[label]]
    title = counted(len(seen), "neighbour") + " (weight)" * (weights is not None)
    tally = [line(state.class_text(label), f" ×{counts[label]:,}") for label in present]
    names = []
    heaviest = np.zeros(len(seen)) if weights is None else -weights
    for place in np.lexsort((heaviest, seen == UNKNOWN))[:MOST_NEIGHBOURS].tolist():
        other = int(neighbours[place])
        text = row.neighbour_texts.get(other, "")
        name = cut(line(state.scene.names[other], f" {text}" * bool(text)), width - 4)
        weight = "" if weights is None else f" ({figure(float(weights[place]), 3)})"
        names.append(line(state.glyph(int(seen[place])), " ", name, (weight, DIM)))
    if unlisted := len(neighbours) - len(names):
        names.append(line((f"and {unlisted:,} more", DIM)))
    heading = flow([line((title + ":" * bool(tally), DIM)), *tally], width, gap=1, indent=2)
    return heading + [line("  ", part) for part in flow(names, width - 2)]
