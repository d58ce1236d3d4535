"""The guarantee, the ceiling and the majority, on screen."""

from types import SimpleNamespace

import networkx as nx
from explorer import SEVENS, opened, prose
from made_up import communities

from tui_olg.tui.state import State


def test_one_key_plays_the_adversary_under_the_ceiling(olg):
    forced = olg("run karate --learner n-proj --order adversary --json").json["mistakes"]
    with opened("karate", "--learner", "mni", size=(80, 24)) as terminal:
        terminal.press("   ]]]]A").wait(f"N-Proj · passive, adversary .*34/34  mistakes {forced}")
        terminal.wait(rf"at most {forced}\n[\s\S]*✗ mistakes  ≤ at most {forced}, from 9")
        terminal.wait("MNI has no guarantee, so this is N-Proj")
        terminal.press("\x0c").wait(f"{forced / 34:.0%} wrong against the majority's 50%")


def test_the_verdict_comes_first_and_the_ceiling_follows_the_keys(write):
    with opened("karate", "--trials", write("order", SEVENS)) as terminal:
        terminal.wait(prose("1-Proj makes at most 13 mistakes and N-Proj at most 9"))
        terminal.wait(r"mistakes 0 · at most 13 · majority 17[\s\S]* part ")
        terminal.press(":10\r").wait(r"at most 9 [\s\S]*ceiling +9 [\s\S]*guarantee +13 ")
        terminal.press("R").wait("mistakes 3 · at most 3 ")
        terminal.press(":0\r").wait("mistakes 0 · at most 13 ")
        terminal.press("l").wait(r"MNI · passive +trial 0/34  mistakes 0\n")


def test_the_adversary_is_not_offered_where_a_file_fixes_the_trials(write):
    with opened("karate", "--trials", write("order", SEVENS)) as terminal:
        terminal.press(":10\rB").wait("any order\\.")
        terminal.press("A").wait("fixes their order")
        screen = terminal.at_rest()
        assert "trial 10/34" in screen and "key A" not in screen


def test_the_share_and_the_guarantee_follow_nature_s_labels():
    with opened("two-cliques", size=(120, 70)) as terminal:
        terminal.press("B").wait(r"at most 1 [\s\S]*share 5%")
        label = terminal.press("n").wait(r"◎ (\d+) predicted")[1]
        terminal.press("1" if int(label) < 10 else "0").wait(r"guarantee [2-9] [\s\S]*share 1\d%")


def test_a_learner_that_does_worse_than_a_constant_says_so(write):
    nx.write_edgelist(communities([180, 20], [[0.06, 0.004], [0.004, 0.4]]), "g.edges")
    write("g.labels", "".join(f"{vertex},{vertex >= 180}\n" for vertex in range(200)))
    with opened("g.edges", "--learner", "mni", size=(80, 24)) as terminal:
        terminal.press("R").wait(prose("MNI does worse than always guessing the commonest class"))
        terminal.press("ll").wait("N-Proj · passive.*200/200")
        assert "worse" not in terminal.at_rest()


def test_a_tiny_score_is_written_out_except_in_a_narrow_column():
    state = SimpleNamespace(now=SimpleNamespace(uses_kernel=False))
    assert [State.signed(state, score) for score in (0.006, -0.0004)] == ["+0.006", "−0.0004"]
    assert State.signed(state, 0.006, narrow=True) == "+6e−3"
