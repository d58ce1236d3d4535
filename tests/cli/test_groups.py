from collections import Counter

import pytest

import tui_olg


def by_value(report, *keys):
    return {group["value"]: tuple(group[key] for key in keys) for group in report["groups"]}


def counted(trials, value_of):
    tried = Counter(value_of(trial) for trial in trials)
    wrong = Counter(value_of(trial) for trial in trials if trial["mistake"])
    return {value: (tried[value], wrong[value]) for value in tried}


def test_regions_are_the_library_s_and_add_up_to_the_run(olg):
    report = olg("run k-out-26 --by region --seed 2 --json").json
    regions = tui_olg.regions(tui_olg.read_graph("k-out-26"), seed=2)
    expected = counted(report["trials"], lambda trial: regions[trial["vertex"]])
    assert by_value(report, "trials", "mistakes") == expected
    assert by_value(report, "vertices") == {name: (size,) for name, (size, _) in expected.items()}
    assert 0 < sum(group["guarantee"] for group in report["groups"]) < report["guarantee"]


def test_a_large_hard_group_comes_before_a_tiny_one_that_is_all_wrong(olg, write):
    mistaken = {t["vertex"] for t in olg("run k-out-26 --json").json["trials"] if t["mistake"]}
    unlucky, *hard = sorted(mistaken)
    teams = {str(vertex): "easy" for vertex in range(676)} | dict.fromkeys(hard, "hard")
    teams |= {unlucky: "unlucky", min(teams.keys() - mistaken): "hard"}
    write("rows.csv", "vertex,team\n" + "".join(f"{name},{team}\n" for name, team in teams.items()))
    groups = olg("run k-out-26 --vertices rows.csv --by team --json").json["groups"]
    assert [group["value"] for group in groups] == ["hard", "unlucky", "easy"]
    assert groups[0]["error"] < groups[1]["error"] == 1


def test_degrees_come_in_bands_that_double_and_a_group_with_no_trial_has_no_error(olg):
    report = olg("run karate --by degree --steps 1 --json").json
    sizes = {"1": 1, "2 to 3": 17, "4 to 7": 11, "8 to 15": 3, "16 to 31": 2}
    assert by_value(report, "vertices") == {band: (size,) for band, size in sizes.items()}
    assert [group["error"] is None for group in report["groups"]] == [False, *[True] * 4]


def test_weights_that_are_not_whole_make_bands_with_no_gaps(olg, write):
    write("e.csv", "source,target,weight\na,b,0.25\nb,c,1.5\n")
    write("l.csv", "a,x\nb,x\nc,y\n")
    report = olg("run e.csv --labels l.csv --by degree --json").json
    assert by_value(report, "vertices") == {"0.25 to under 0.5": (1,), "1 to under 2": (2,)}


@pytest.mark.parametrize("command", ["run", "predict"])
def test_a_user_s_column_wins_over_olg_s_grouping_of_that_name(olg, write, command):
    write("rows.csv", "vertex,Region\n" + "".join(f"{v},{'NS'[v % 2]}\n" for v in range(30)))
    report = olg(f"{command} karate --vertices rows.csv --by region --json").json
    assert by_value(report, "vertices") == {"N": (15,), "S": (15,), "": (4,)}
    assert olg(f"{command} karate --by team").refuses("no column 'team'", "'region'")


def test_a_region_is_named_by_its_hub_s_text(olg, write):
    write("rows.csv", "vertex,role\n0,instructor\n33,president\n")
    printed = olg("run karate --vertices rows.csv --by region").out
    assert "(instructor)" in printed and "(president)" in printed


def test_a_log_s_groups_count_each_vertex_once(olg, write):
    write("log.csv", "vertex,label,source\na,1,web\na,1,web\nb,1,web\na,-1,app\n")
    write("e.csv", "a,b\nb,c\n")
    for by, first, second in (("source", "web", "app"), ("class", "1", "-1")):
        report = olg(f"run e.csv --trials log.csv --by {by} --json").json
        assert by_value(report, "vertices", "trials") == {first: (2, 3), second: (1, 1)}


def test_predicting_gives_each_group_s_held_out_error(olg):
    report = olg("predict k-out-26 --by region --json").json
    groups = report["groups"]
    assert sum(group["vertices"] for group in groups) == report["vertices"]
    mistakes = sum(group["mistakes"] for group in groups)
    assert 1 - mistakes / report["labelled"] == pytest.approx(report["accuracy"]["share"])
    assert all(each["error"] == pytest.approx(each["mistakes"] / each["trials"]) for each in groups)
    assert "held out" in olg("predict k-out-26 --by region").out
