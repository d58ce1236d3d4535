from typing import Any

import click

from tui_olg.base.options import Group
from tui_olg.cli import options, output
from tui_olg.cli.asking import reading_files
from tui_olg.files.options import split_list
from tui_olg.learning.learners import PAPERS_LEARNERS


@click.command(cls=options.Command)
@click.argument("graph")
@click.option(
    "--learners",
    metavar="A,B,...",
    default=",".join(PAPERS_LEARNERS),
    show_default=True,
    help="Each may have options, and / sweeps them: mni:noise=0.1/1.",
)
@click.option("--strategies", metavar="A,B,...", default="progress", show_default=True)
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    metavar="R",
    help="How many orders.  [default: 5, or 1 with --trials]",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: one a core]"
)
@options.takes(
    *("labels", "active", "figure"),
    more=[*options.READING, Group.TRIALS, Group.KERNEL, "trials", "features", "positive"],
)
@options.takes(more=["csv", "force"])
@options.as_json
def compare(
    learners: str,
    strategies: str,
    repeats: int | None,
    jobs: int | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Learners and strategies side by side, over many orders."""
    from tui_olg.cli.pool import process_pool
    from tui_olg.cli.reports.compare_text import print_advice, print_curves, print_table
    from tui_olg.files.exports import comparisons
    from tui_olg.files.exports.writing import write_whole
    from tui_olg.session.comparison import (
        broken_bounds,
        compare_on,
        variants_among,
    )
    from tui_olg.session.opening import open_plan

    request = options.request_from(given, on_screen=False)
    csv, picture = request.csv, request.figure
    variants = variants_among(split_list(learners))
    repeats = repeats or (1 if request.trials else 5)
    if picture:
        comparisons.check_figure(picture)
    with reading_files(request):
        plan = open_plan(request)
    plan.require_labels()
    output.notices(plan.dataset.notes)
    strategy_names = split_list(strategies)
    runs = len(variants) * len(strategy_names) * repeats
    with output.progress_bar(), process_pool(jobs, runs) as executor:
        report = compare_on(plan, variants, strategy_names, repeats, executor)
    if csv:
        write_whole(csv, comparisons.as_csv(report), request.force)
    if picture:
        write_whole(
            picture, comparisons.as_figure(report, plan.dataset.name, picture.suffix), request.force
        )
    if as_json:
        output.say_json(report)
    else:
        output.say(plan.dataset.headline, bold=True)
        print_table(report)
        print_curves(report)
    print_advice(report, connected=plan.dataset.graph.component_count == 1)
    broken = broken_bounds(report)
    for sentence in broken:
        output.error(sentence)
    return output.FAILED_CHECK if broken else 0
