import re
from dataclasses import dataclass

import pytest

import tui_olg
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message
from tui_olg.base.options import Group, Options, option
from tui_olg.cli.flags import DECLARED
from tui_olg.cli.main import olg as commands
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners.learner import Tuning


@pytest.mark.parametrize("command", ["run", "explore", "replay", "label", "predict", "bounds"])
def test_help_leads_with_a_few_options_and_groups_the_rest(olg, command):
    everyday, _, rest = olg(f"{command} --help").out.partition("Options:\n")[2].partition("\n\n")
    assert 3 <= everyday.count("\n  -") <= 11
    assert "The kernel:\n  --bias" in rest and "--component" in rest


@pytest.mark.parametrize("command", ["run", "explore", "replay", "label", "predict", "bounds"])
def test_the_reading_options_are_shown_on_request(olg, command):
    usual, reading = olg(f"{command} --help").out, olg(f"{command} --help-reading")
    assert reading.status == 0 and "--help-reading" in usual
    assert "--delimiter" in reading.out and "--label-columns" in reading.out
    for parameter in commands.commands[command].params:
        if (flag := parameter.opts[0]).startswith("--"):
            listing = re.compile(rf"^  {flag}\s(?![a-z]+ [a-z])", re.MULTILINE)  # not in a sentence
            assert len(listing.findall(usual + reading.out)) == 1, flag


def test_every_declared_option_is_some_command_s_flag():
    def flags(command):
        inner = getattr(command, "commands", {}).values()
        return {each.name for each in command.params}.union(*map(flags, inner))

    assert DECLARED.keys() <= flags(commands)


@pytest.mark.parametrize("name", KernelOptions.declared())
def test_a_kernel_option_is_a_flag_a_setting_and_a_sweep(olg, name):
    value = True if KernelOptions.declared()[name].type is bool else 0.25
    run = olg(f"run karate --json --steps 1 --ridge 1 {Flag(name, value)}").json
    assert run["settings"][name] == value
    swept = f"compare karate --json --ridge 1 --repeats 1 --jobs 1 --learners mni:{name}={value}"
    assert olg(swept).json["results"][0]["settings"][name] == value


def test_a_declaration_gives_the_check():
    @dataclass(frozen=True)
    class Oven(Options):
        heat: float = option(180.0, "How hot.", Group.KERNEL)
        shelf: str | None = option(None, "Where.", Group.KERNEL, choices=("top", "low"))

    assert Oven.of({"heat": 200, "shelf": " Top", "other": 1}) == Oven(200.0, "top")
    assert Oven(shelf="low").non_default() == {"shelf": "low"}
    with pytest.raises(InputError, match=r"^--shelf takes top or low, not 'mid'$"):
        Oven(shelf="mid")


def test_a_message_names_options_for_a_shell_or_for_python():
    inner = Message("'a --bias': add ", Flag("label_columns", "my id,class"))
    message = Message(inner, " or ", Flag("header", False))
    assert message == "'a --bias': add --label-columns 'my id,class' or --no-header"
    in_python = message.in_python({"label_columns": "columns"})
    assert in_python == "'a --bias': add columns='my id,class' or header=False"


@pytest.mark.parametrize("name", Tuning.declared())
def test_a_learner_s_option_reaches_each_command_that_learns_and_the_library(olg, name):
    for command in ("explore", "run", "replay", "label", "predict", "compare"):
        assert f"{Flag(name)} " in olg(f"{command} --help").out
    graph = tui_olg.read_graph("karate")
    with pytest.raises(tui_olg.InputError, match=f"`{name}` takes"):
        tui_olg.Run(graph, "ab", **{name: object()})


def test_compare_uses_a_learner_s_option(olg):
    graph, command = tui_olg.read_graph("karate"), "compare karate --jobs 1 --repeats 1 --json"
    by_flag = olg(f"{command} --learners c-proj --cycle-limit 0").json
    by_keyword = tui_olg.compare(
        graph, tui_olg.read_labels(graph), learners="c-proj", repeats=1, cycle_limit=0
    )
    assert by_flag["runs"][0]["cycle_limit"] == by_keyword["runs"][0]["cycle_limit"] == 0
