"""`olg run`, and `olg replay` with no screen."""

from dataclasses import replace
from typing import Any

from tui_olg.base.text import counted, figure, signed
from tui_olg.cli import output
from tui_olg.cli.asking import reading_files
from tui_olg.cli.following import follow
from tui_olg.cli.groups import print_groups
from tui_olg.files.exports.writing import STANDARD_OUTPUT
from tui_olg.files.tables.log import Log
from tui_olg.learning.incidents import find_incidents
from tui_olg.learning.learners.own import learner_named
from tui_olg.learning.trial import commonest_mistakes, confusion
from tui_olg.session import what_if
from tui_olg.session.exploration import Exploration
from tui_olg.session.handout import save_handout
from tui_olg.session.long_runs import warning_of_a_long_run
from tui_olg.session.opening import check_recording, open_exploration, open_lesson
from tui_olg.session.readouts import run_report
from tui_olg.session.readouts.figures import Ceiling, Risk, RunReadout, whole
from tui_olg.session.readouts.group_report import find_grouping, group_rows
from tui_olg.session.readouts.measures import final_readout
from tui_olg.session.request import Request
from tui_olg.session.saving import save_requested
from tui_olg.session.session import Session

DIGITS = 7
ORDER_WORDS = {"crawl": ", in a crawl", "adversary": ", against the adversary"}
LARGEST_MATRIX, MOST_CONFUSIONS = 10, 8


def play(request: Request, as_json: bool, quiet: bool = False) -> int:
    """`quiet` leaves out the notes on the files, and the summary. Returns the exit status."""
    with reading_files(request):
        session = open_exploration(request)
    session.plan.require_labels()
    if session.plan.live:
        with output.beside([STANDARD_OUTPUT] if as_json else request.outputs):
            saved = follow(session, request)
    else:
        output.notices(() if quiet else session.dataset.notes)
        if request.by:
            find_grouping(session, request.by)  # a mistyped one is refused before the work
        with output.progress_bar():
            _play_every_trial(session, request.against)
            saved = save_requested(session, request)
    with output.progress_bar():
        readout = final_readout(session)
        against = request.against and run_report.disagreements(session, request.against)
        edited = what_if.summary(session, with_mistakes=True)

    output.notices(run_report.trial_notices(session))
    if as_json and readout.why_no_bound:
        output.notice(f"no bound: {readout.why_no_bound}")
    if readout.advice:
        output.notice(readout.advice)
    output.notices([*(edited if as_json else ()), *saved])
    with output.beside(request.outputs):
        if as_json:
            report = run_report.run_json(session, readout, request.by)
            output.say_json(report | ({"against": against} if against else {}))
        else:
            if not quiet:
                _print_run(session, readout, edited)
            if request.by:
                print_groups(request.by, group_rows(session, request.by))
            if against and request.against:
                if not quiet:
                    output.say()
                _print_disagreements(session, request.against, against)
    if readout.violated:
        output.error(f"{session.learner.title} made more mistakes than the bound that it states")
    return output.FAILED_CHECK if readout.violated else 0


def _play_every_trial(session: Exploration, rival: str | None) -> None:
    with warning_of_a_long_run(session, rival, output.notice):
        session.go_to_end()
        session.catch_up()
        if rival:
            session.loop_at(rival, session.position)


def play_again(request: Request, check: bool, as_json: bool) -> int:
    difference, status = "", 0
    if check:
        with reading_files(request):
            checked = check_recording(request)
        output.notices(checked.notes)
        difference, tell = checked.difference, output.notice if as_json else output.say
        agreed = f"{counted(checked.trials, 'prediction')} checked, all as recorded"
        tell(difference or (agreed if checked.trials else "there is no prediction to check"))
    if request.handout:
        with reading_files(request):
            lesson = open_lesson(request)
            saved = save_handout(lesson, request)
        output.notices([*lesson.dataset.notes, saved])
        request = replace(request, handout=None)
    if as_json or request.outputs or request.against or request.by:
        status = play(request, as_json, quiet=check)
    return output.FAILED_CHECK if difference else status


def _print_run(session: Exploration, readout: RunReadout, edited: list[str]) -> None:
    active = int(session.outcomes().active.sum())
    learner = session.learner
    kernel = f", {session.settings.kernel}" if readout.comparator else ""
    picked = f", {active:,} of them active" if active else ""
    order = ORDER_WORDS.get(session.settings.order, "")
    output.say(session.dataset.headline, bold=True)
    output.say(f"{learner.title}{kernel}: {counted(session.trial_count, 'trial')}{picked}{order}")
    rows = _rows(readout, session.trial_count, any_active=active > 0)
    if not session.truth and len(session.catch_up().labelled) < len(session.graph):
        rows.append(("error at the end", "n/a", "it needs the unrevealed vertices' --labels"))
    output.say_table(rows, right=[1])
    if session.trial_count:
        output.say()
        _print_confusion(session)
    if readout.by_class:
        output.say()
        _print_classes(readout)
    for line in edited:
        output.say(line)
    if session.log is not None:
        _print_stretches(session, session.log)


def _rows(readout: RunReadout, trials: int, any_active: bool) -> list[output.Row]:
    overall = readout.overall
    rows: list[output.Row] = []

    def add(name: str, key: str, note: str) -> None:
        if (value := getattr(overall, key)) is not None:
            mark = "≈" if key in readout.estimated else ""
            rows.append((name, mark + figure(value, DIGITS), note))

    as_played = "wrong, each guessed from the trials before it"
    add("mistakes", "mistakes", f"{overall.mistakes / trials:.1%} {as_played}" if trials else "")
    for name, rule, mistakes in readout.baselines if trials else ():
        rows.append((f"{name}'s", f"{mistakes:,}", f"{mistakes / trials:.1%} wrong, by {rule}"))
    if readout.ceiling:
        rows += _guarantee_rows(readout.ceiling, trials, overall.mistakes)
    if not readout.own_kernel:
        if any_active:
            add("passive mistakes", "passive_mistakes", "the ones that the bound limits")
        if overall.bound is None or (readout.so_far and not trials):
            rows.append(("bound", "n/a", readout.why_no_bound or "it grows from the labels seen"))
        else:
            add("bound", "bound", _bound_note(readout))
        add("‖g*‖²", "comparator_norm_sq", readout.comparator)
        mean = "harmonic mean of K[v,v] over the passive mistakes"
        meaning = mean if overall.passive_mistakes else "max Kᵢᵢ: no passive mistake"
        add("B", "harmonic_mean", meaning)
    add("Z", "progress", "progress")
    if any_active:
        add("Z_A", "active_progress", "progress in active trials")
    add("‖g‖²", "norm_sq", "the learner's, at the end")
    return rows + _risk_rows(readout.risk)


def _guarantee_rows(ceiling: Ceiling, played: int, mistakes: int) -> list[output.Row]:
    """The ceiling is worth a row only where the run has stopped short."""
    promise, trials = ceiling.guarantee, counted(ceiling.guarantee.trials, "trial")
    if promise.is_vacuous:
        return [("guarantee", str(promise), f"it allows a mistake in each of {trials}")]
    note = f"the most in any order of {trials}; the majority's are {promise.majority_mistakes:,}"
    rows = [("guarantee", str(promise), note)]
    if (ahead := promise.trials - played) > 0:
        most = promise.mistakes._replace(value=min(ceiling.left, mistakes + ahead))
        rows.append(("ceiling", whole(most), f"the most after the other {ahead:,} too"))
    return rows


def _bound_note(readout: RunReadout) -> str:
    note = "the learner's own" if readout.own_bound else "(‖g*‖² − Z_A)·B"
    if readout.by_class:
        note += ", summed over the classes"
    if readout.so_far:
        note += ", for the labels seen"
    if readout.is_vacuous(readout.overall.bound):
        note += f"; vacuous: there are {counted(readout.passive_trials, 'passive trial')}"
    return note


def _print_classes(readout: RunReadout) -> None:
    rows = [["is it this class or not?", "wrong answers", "bound", "‖g*‖²", "B"]]
    for name, own in readout.per_class.items():
        figures = map(figure, (own.bound, own.comparator_norm_sq, own.harmonic_mean))
        rows.append([name, f"{own.passive_mistakes:,}", *figures])
    output.say_table(rows, right=[1, 2, 3, 4], heading=True)


def _risk_rows(risk: Risk) -> list[output.Row]:
    rows = [("risk bound", "n/a", f"does not apply: {risk.why_not}")]
    if risk.bound is not None:
        meaning = "95% sure to be above the mean error on unrevealed vertices"
        rows = [("risk bound", f"{risk.bound:.1%}", meaning)]
    if mean := risk.mean_error:
        mark = "" if mean.exact else "≈"
        rows.append(("true error", f"{mark}{mean.value:.1%}", "that mean, from their labels"))
    if risk.error is not None:
        rows.append(("error at the end", f"{risk.error:.1%}", "on the vertices still unrevealed"))
    return rows


def _print_confusion(session: Session) -> None:
    """The whole matrix, or with many classes its fullest cells."""
    names = session.classes.names
    counts = confusion(session.outcomes(), len(names))
    if len(names) > LARGEST_MATRIX:
        rows = [["label", "taken for", "mistakes", "of its trials"]]
        for label, guess in commonest_mistakes(counts, MOST_CONFUSIONS):
            share = counts[label, guess] / counts[label].sum()
            rows.append([names[label], names[guess], f"{counts[label, guess]:,}", f"{share:.0%}"])
        output.say_table(rows, right=[2, 3], heading=True)
        return
    numbered = sum(map(len, names)) > 5 * LARGEST_MATRIX  # long names would make it too wide
    keys = [f"({at + 1})" if numbered else name for at, name in enumerate(names)]
    rows = [["label ↓  predicted →", *keys, "wrong"]]
    for label, row in enumerate(counts):
        wrong = f"{1 - row[label] / row.sum():.0%}" if row.any() else ""
        name = f"{keys[label]} {names[label]}" if numbered else names[label]
        rows.append([name, *(f"{count:,}" if count else "·" for count in row), wrong])
    output.say_table(rows, right=range(1, len(names) + 2), heading=True)


def _print_disagreements(session: Session, rival: str, against: dict[str, Any]) -> None:
    ours, theirs = session.learner.title, learner_named(rival).title
    found = against["disagreements"]
    output.say(
        f"In {counted(session.trial_count, 'trial')}, {ours} makes "
        f"{counted(session.mistakes(), 'mistake')} and {theirs} {against['mistakes']:,}. "
        f"They disagree on {len(found):,}."
    )

    def guess(row: dict[str, Any], prefix: str) -> list[str]:
        name = row[f"{prefix}prediction"]
        return [f"{'✓' if name == row['label'] else '✗'} {name}", signed(row[f"{prefix}score"])]

    rows = [
        [f"{row['trial']:,}", row["vertex"], row["label"], *guess(row, ""), *guess(row, "against_")]
        for row in found
    ]
    if rows:
        heading = ["trial", "vertex", "label", ours, "g", theirs, "g"]
        output.say_table([heading, *rows], right=[0, 4, 6], heading=True)


def _print_stretches(session: Exploration, log: Log) -> None:
    incidents = find_incidents(session.outcomes())
    found, columns = incidents.stretches, log.columns
    output.say()
    for burst in incidents.bursts:
        output.say(run_report.burst_sentence(session, burst))
    if not found:
        but_for_bursts = " otherwise" if incidents.bursts else " at any point"
        output.say(f"The error rate did not rise{but_for_bursts}.")
        return
    rows = [["trials", "wrong", "", *(("from", "to") if columns.time else ())]]
    turns = ["", *("rose" if change.is_rise else "fell" for change in incidents.changes)]
    steps = session.trials
    for stretch, turn in zip(found, turns, strict=True):
        ends = stretch.first, stretch.last
        times = [log.time_of(steps[trial - 1].row) for trial in ends if columns.time]
        rows.append(["{:,} to {:,}".format(*ends), f"{stretch.rate:.1%}", turn, *times])
    output.say(f"The error rate changed {counted(len(found) - 1, 'time')}:")
    output.say_table(rows, right=[0, 1], heading=True)
    if found[0].first > 1:
        output.say(f"Until trial {found[0].first:,} it only fell, as the learner learnt.")
