"""The ceiling: what is left of the guarantee, whatever is done to the run."""

import numpy as np
import pytest
from explorer import SEVENS
from made_up import lots

from tui_olg.graph.edits import Edits, Link
from tui_olg.learning.guarantee import Comparator
from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts.ceiling import CeilingKeeper, final_ceiling
from tui_olg.session.request import Request


def kept(keeper):
    if search := keeper.search():
        search.result()
    return keeper.ceiling()


def log_of(vertices, slip_at=()):
    rows = (f"{at},{v},{int(v >= 10) ^ (at in slip_at)}\n" for at, v in enumerate(vertices))
    return "".join(rows)


@pytest.mark.parametrize(
    ("learner", "values"), [("n-proj", (9.245, 5.58, 2.82)), ("1-proj", (13.57, 9.12, 6.24))]
)
def test_the_worked_values(olg, write, learner, values):
    command = f"run karate --trials {write('order', SEVENS)} --learner {learner}"
    runs = [olg(f"{command} --json --steps {steps}").json for steps in (0, 10, 34)]
    assert [run["guarantee"] for run in runs] == pytest.approx([values[0]] * 3, abs=0.01)
    assert [run["ceiling"] for run in runs] == pytest.approx(values, abs=0.03)
    rows = [line.split()[:2] for line in olg(f"{command} --steps 10").out.splitlines()]
    assert ["guarantee", str(int(values[0]))] in rows and ["ceiling", str(int(values[1]))] in rows


def test_the_printed_ceiling_allows_no_more_than_a_mistake_for_each_trial_left(olg):
    report = olg("run karate --steps 33 --json").json
    assert report["ceiling"] > report["mistakes"] + 2
    assert f"ceiling {report['mistakes'] + 1} " in " ".join(
        olg("run karate --steps 33").out.split()
    )


def test_a_log_with_a_slip_has_a_guarantee_and_no_bound(olg, write):
    write("log.csv", "time,vertex,label\n" + log_of([*range(20), *range(20), 3], slip_at=[40]))
    report = olg("run two-cliques --trials log.csv --json").json
    assert report["bound"] is None and report["guarantee"] == pytest.approx(5.55, abs=0.015)


def test_other_learners_have_none_and_a_vacuous_one_is_no_promise(olg, write):
    report = olg("run karate --learner c-proj --json").json
    assert report["guarantee"] is report["ceiling"] is None
    write("labels", "".join(f"{vertex},{vertex % 2}\n" for vertex in range(20)))
    assert "guarantee vacuous" in " ".join(olg("run path --labels labels").out.split())
    assert "at most" not in olg("bounds path --labels labels").out
    assert final_ceiling(open_lesson(Request("path", labels="labels"))).most is None


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("learner", ["1-proj", "n-proj"])
def test_it_follows_every_move_and_is_never_below_the_run_s_end(learner, listed, write):
    write("log.csv", "time,vertex,label\n" + log_of([*range(2, 20), *range(12)], slip_at=[20]))
    request = Request(
        "two-cliques", trials="log.csv" if listed else None, flags={"learner": learner}
    )
    lesson = open_lesson(request)
    keeper = CeilingKeeper(lesson)

    def answer(lot):
        lesson.hold()
        if lesson.held:
            lesson.answer(int(2 * lot))

    moves = [
        lambda lot: lesson.go_to(int(12 * lot)),
        lambda lot: lesson.go_to(lesson.trial_count + 1),
        lambda lot: lesson.pick(int(20 * lot)),
        lambda lot: lesson.toggle_active(),
        lambda lot: lesson.skip(),
        lambda lot: lesson.cut(),
        lambda lot: lesson.use_edits(Edits.of(Link(str(int(9 * lot)), "15", 1))),
        answer,
    ]
    for which, lot in lots(listed, 80).reshape(-1, 2):
        moves[int(which * len(moves))](lot)
        ceiling, afresh, state = kept(keeper), final_ceiling(lesson), lesson.state
        assert ceiling.left == pytest.approx(afresh.left) and ceiling.guarantee == afresh.guarantee
        lesson.go_to_end()
        assert lesson.mistakes() <= (ceiling.most.value if ceiling.most else np.inf) + 1e-6
        assert lesson.mistakes() <= ceiling.left + 1e-6
        lesson._return_to(state)


def test_it_comes_down_to_meet_the_mistakes():
    lesson = open_lesson(Request("karate"))
    keeper = CeilingKeeper(lesson)
    assert keeper.search() and keeper.ceiling() is None  # it never waits
    lesson.go_to_end()
    ceiling, curve = kept(keeper), keeper.curve(np.arange(35))
    assert curve[0] == ceiling.guarantee.mistakes.value and (np.diff(curve) < 1e-9).all()
    assert curve[-1] == ceiling.most.value == lesson.mistakes() < ceiling.left


def test_there_is_none_for_a_trial_whose_label_only_the_user_has(write):
    lesson = open_lesson(Request("karate", labels=write("few", "0,a\n1,a\n32,b\n33,b\n")))
    keeper = CeilingKeeper(lesson)
    assert kept(keeper).guarantee.trials == 4
    lesson.pick(8)
    assert kept(keeper) is None
    lesson.answer(0)
    assert keeper.ceiling() is None and kept(keeper).guarantee.trials == 5


def test_a_followed_row_is_covered_at_once_and_only_it_is_worked_out(write, folder, monkeypatch):
    write("log.csv", "time,vertex,label\n" + log_of(list(range(20)) * 5))
    flags = {"learner": "n-proj"}
    lesson = open_lesson(Request("two-cliques", trials="log.csv", follow=True, flags=flags))
    lesson.go_to_end()
    keeper, worked_out, slacks = CeilingKeeper(lesson), [], Comparator.slacks
    before = kept(keeper)

    def spy(self, vertices, *others):
        worked_out.append(len(vertices))
        return slacks(self, vertices, *others)

    def append(rows):
        with (folder / "log.csv").open("a") as file:
            file.write(rows)
        lesson.read_more()
        return keeper.ceiling()

    monkeypatch.setattr(Comparator, "slacks", spy)
    after = append(log_of([3], slip_at=[0]))
    assert worked_out == [1] and (before.guarantee.trials, after.guarantee.trials) == (100, 101)
    assert after.goes_on and before.left + 1 <= after.left >= lesson.mistakes()
    stretched = append(log_of([4] * 40, slip_at=range(40)))
    assert lesson.mistakes() <= kept(keeper).left
    assert kept(keeper).guarantee.mistakes.value < stretched.guarantee.mistakes.value / 2
