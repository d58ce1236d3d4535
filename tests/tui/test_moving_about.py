"""The row of panes, the key bar, the palette and the timeline."""

import re

import pytest
from explorer import opened
from pseudo_terminal import DOWN, PALETTE, RIGHT, Terminal

from tui_olg.tui.actions import bindings
from tui_olg.tui.tab_bar import TABS

SMALL = (80, 24)
PANES = {
    "regions": r"Regions: 4[\s\S]*enter open",
    "vertices": r"Vertices[\s\S]*s sort",
    "bounds": r"guarantee +13 [\s\S]*cut-size bound 93\.91  vacuous[\s\S]*B explain",
    "plots": r"✗ mistakes  ≤ at most \d+, from 13",
    "learners": r"1-Proj 2  M MNI \d  C C-Proj 2[\s\S]*L choose",
    "confusion": r"taken for[\s\S]*enter list",
    "why": r"i in full",
    "trials": r"enter goes to trial 8",
    "graph": r"○△ guess[\s\S]*←↓↑→ walk",
}


def test_every_pane_is_named_and_two_keys_away_and_the_key_bar_follows():
    with opened("karate", size=SMALL) as terminal:
        terminal.press(":8\r").wait("trial 8/34")
        assert set(terminal.wait(r"g go to: (.*)")[1].split()) == set(PANES)
        for name, pattern in PANES.items():
            terminal.press(f"g{name[0]}").wait(pattern)
            terminal.wait(r"a active  l learner  \? help  q quit")
        terminal.press("gx").wait("no pane's name begins with x")
        assert "trial 8/34" in terminal.text
        terminal.press("a").wait("a passive")
        terminal.click(terminal.text.splitlines()[2].index("vertices"), 2).wait("Vertices")


def test_no_key_is_silent_and_the_end_of_a_run_points_back():
    with opened("karate", size=SMALL) as terminal:
        terminal.press("}").wait("} does nothing here")
        terminal.press("x").wait("skipped 2; u takes that back")
        terminal.press(f"gv{RIGHT}").wait("walk in the picture")
        terminal.press("R").wait("b back  < mistake")


def test_no_two_panes_of_a_screen_share_a_letter():
    for absent in (("question", "labelling"), ("mistakes",)):  # when exploring, and labelling
        letters = [tab[0] for name, tab in TABS.items() if name not in absent]
        assert len(set(letters)) == len(letters)


def test_every_hinted_key_has_an_action():
    tasks = bindings.LOG | bindings.EXPLORING | bindings.ALWAYS
    bound = {key for actions in tasks.values() for each in actions for key in each.keys.split()}
    hinted = {key for hints in bindings.PANE_HINTS.values() for key in hints}
    assert hinted - bound == {bindings.WALK, bindings.SCROLL}
    assert set(bindings.PANE_HINTS) <= set(TABS)


def test_the_plots_share_a_pane():
    with opened("karate", size=SMALL) as terminal:
        terminal.press(":8\rgp").wait("Mistakes · error by trial")
        terminal.wait(r"\d+% of the unrevealed wrong")
        terminal.press(DOWN).wait(r"‖g\*‖² 44  Z progress")


@pytest.mark.parametrize(
    ("stored", "shown"), [("progress", "progress by trial"), ("ladder", "╭─ Bounds")]
)
def test_a_note_on_a_pane_that_has_been_merged_brings_up_the_merged_one(olg, folder, stored, shown):
    olg("run karate --steps 3 --record r.jsonl")
    header, *trials = (folder / "r.jsonl").read_text().splitlines()
    note = f'{{"type": "note", "text": "Look.", "view": {{"enlarged": "{stored}"}}}}'
    (folder / "r.jsonl").write_text("\n".join([header, trials[0], note, *trials[1:], ""]))
    with opened("replay", "r.jsonl", size=SMALL) as terminal:
        terminal.press(" ").wait(rf"(?i){shown}[\s\S]*esc back[\s\S]*Look\.")


def test_the_palette_opens_on_more_than_sorting():
    with opened("karate", size=SMALL) as terminal:
        terminal.press(PALETTE).wait("Commands")
        assert terminal.settle().count("Sort") == 1


def test_two_classes_have_no_list_of_confused_pairs():
    with opened("karate") as terminal:
        terminal.press("RC").wait(r"trial 34/34[\s\S]*taken for")
        assert "most confused" not in terminal.at_rest()


def track(terminal):
    return re.search(r"\ntrials (\S+) ", terminal.at_rest())[1]


def test_the_timeline_shows_the_mistakes_and_the_present_trial(olg):
    trials = olg("run karate --json").json["trials"]
    with opened("karate", size=SMALL) as terminal:
        assert set(track(terminal)[1:]) == {"·"}
        terminal.press("R").wait("trial 34/34")
        terminal.press("r").wait("trial 0/34")
        cells = track(terminal)
        step = 34 / (len(cells) - 1)
        crosses = [round(at * step) for at, cell in enumerate(cells) if cell == "✗"]
        assert crosses == [at for at, trial in enumerate(trials, 1) if trial["mistake"]]
        terminal.click(len("trials ") + len(cells) // 2, 21).wait("trial 17/34")
        assert abs(track(terminal).index("┃") - len(cells) // 2) <= 1


def test_the_timeline_counts_the_notes():
    with Terminal("replay", "tour", size=SMALL) as terminal:
        count = int(terminal.wait(r"note 1 of (\d+)")[1])
        assert track(terminal).count("¶") == count
        terminal.press("p").wait(f"note 2 of {count}")


def test_the_timeline_picks_out_a_log_s_incident():
    with opened("replay", "incident", size=SMALL) as terminal:
        terminal.press("R").wait("trial 1500/1500")
        cells = len(track(terminal))
        row = terminal.screen.buffer[21]
        red = [at for at in range(cells) if row[len("trials ") + at].fg == "red"]
        rise = [round(trial / 1500 * (cells - 1)) for trial in (900, 1138)]
        assert [red[0], red[-1]] == rise
