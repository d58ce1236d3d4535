from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tui_olg.cli import flags, output
from tui_olg.cli.asking import reading_files

if TYPE_CHECKING:
    from tui_olg.base.messages import ReadingNote
    from tui_olg.files.bytes.source import Source
    from tui_olg.jobs.made_graphs import Output

TABLE_OPTIONS = ("header", "delimiter", "sheet", "hash_names", "exact_names", "unknown", "encoding")


def writing(command: Callable[..., Any]) -> Callable[..., Any]:
    out = click.option(
        "--out",
        type=flags.OUTPUT,
        metavar="FILE",
        required=True,
        help="The edge list; NAME.labels goes beside it.",
    )
    title = click.option("--title", metavar="TEXT", help="A description, for the first line.")
    seed = count_option("--seed", 0, 0, "The seed of random choices.", most=None)
    return out(title(seed(flags.takes("force")(command))))


def count_option(
    name: str, least: int, default: int | None, text: str, most: int | None = 10**9
) -> flags.Decorator:
    return click.option(
        name,
        type=click.IntRange(least, most),
        metavar="N",
        default=default,
        show_default=True,
        help=text,
    )


@click.group()
def make() -> None:
    """Write a graph and its labels."""


def _command_line() -> str:
    """The command that makes the same graph again, with its defaults spelled out."""
    context = click.get_current_context()
    words = ["olg", "make", str(context.info_name)]
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        if value is None or parameter.name in ("out", "force", "title"):
            continue
        if isinstance(parameter, click.Argument):
            words.append(Path(value).name)
        elif isinstance(value, bool):
            words += parameter.opts[:1] if value else parameter.secondary_opts[:1]
        else:
            words += [parameter.opts[0], str(value)]
    return shlex.join(words)


@contextmanager
def _writing(*inputs: Path) -> Iterator[Output]:
    from tui_olg.jobs.made_graphs import Output

    given = click.get_current_context().params
    comments = [*(given["title"] or "").splitlines(), f"Made by: {_command_line()}"]
    out = Output(given["out"], bool(given["force"]), comments, inputs)
    with output.progress_bar():
        yield out
    output.say(out.summary)


@make.command("k-out")
@count_option("--size", 2, 26, "Vertices in a cluster, and clusters in the graph.")
@count_option("--k", 1, 2, "How many others each joins.")
@count_option("--levels", 1, 2, "1 is a plain k-out graph.", most=8)
@count_option("--classes", 2, 2, "How many labels spread.")
@click.option(
    "--flip",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    default=0.02,
    show_default=True,
    help="The share of labels then changed.",
)
@writing
def k_out(size: int, k: int, levels: int, classes: int, flip: float, **given: Any) -> None:
    """A hierarchical k-out graph, labelled by noisy diffusion."""
    import numpy as np

    from tui_olg.graph import generators

    if not 0 <= flip <= 1:  # click lets NaN through
        raise click.BadParameter("it is a share from 0 to 1.", param_hint="--flip")
    with _writing() as out:
        random = np.random.default_rng(given["seed"])
        edges = generators.k_out(size, k, levels, random)
        out.write_numbered(edges, generators.noisy_diffusion(edges, classes, flip, random))


@make.command()
@click.argument("table")
@count_option("--k", 1, 3, "How many neighbours each row chooses.")
@click.option("--standardize", is_flag=True, help="Give every column mean 0 and variance 1.")
@click.option(
    "--metric",
    type=click.Choice(["euclidean", "cosine"], case_sensitive=False),
    help="How distance is measured.  [default: euclidean]",
)
@click.option("--classes", metavar="A,B", help="Keep these; even=0+2,odd=1+3 also joins them.")
@count_option("--per-class", 1, None, "Sample this many rows of each class.")
@click.option("--first", is_flag=True, help="Take each class's first rows, not a random sample.")
@click.option("--connect", is_flag=True, help="Join the components by their shortest links.")
@flags.takes("label_column", "id_column", more=TABLE_OPTIONS)
@writing
def knn(table: str, **given: Any) -> None:
    """The nearest-neighbour graph of a table of features, or of a .npy array."""
    from tui_olg.files.questions import settled
    from tui_olg.files.reading_options import Reading
    from tui_olg.files.vertices.points import Points, read_points
    from tui_olg.graph.generators import nearest_neighbours
    from tui_olg.jobs import made_graphs
    from tui_olg.session.loading import open_source

    request = flags.request_from({"graph": table, **Reading.among(given)})
    source = open_source(str(request.graph), request)
    notes: list[ReadingNote] = []

    def read(source: Source, reading: Reading) -> Points:
        click.get_current_context().params.update(reading.non_default())  # for "Made by"
        return read_points(source, reading)

    with reading_files(request):
        features = settled(read, source, Reading.of(request.flags), notes)
    output.notices([*notes, *features.notes])
    with _writing(Path("/dev/stdin" if table == "-" else table)) as out:
        seed = None if given["first"] else given["seed"]
        labels = made_graphs.sample(features.labels, given["classes"], given["per_class"], seed)
        cosine = given["metric"] == "cosine"
        points, doubts = made_graphs.placed(features, list(labels), given["standardize"], cosine)
        out.write_rows(features, labels, nearest_neighbours(points, given["k"], given["connect"]))
    output.notices(doubts)


@make.command()
@count_option("--rows", 1, 10, "Its height.")
@count_option("--columns", 2, 10, "Its width.")
@writing
def grid(rows: int, columns: int, **_: Any) -> None:
    """A grid: the left half against the right."""
    from tui_olg.graph import generators

    with _writing() as out:
        out.write_numbered(*generators.grid(rows, columns))


@make.command()
@count_option("--size", 2, 20, "How many vertices.")
@writing
def path(size: int, **_: Any) -> None:
    """A path: the first half against the second."""
    from tui_olg.graph import generators

    with _writing() as out:
        out.write_numbered(*generators.path(size))


@make.command()
@count_option("--size", 2, 10, "Vertices in each clique.")
@count_option("--bridge", 0, 0, "Vertices on the path between them.")
@writing
def barbell(size: int, bridge: int, **_: Any) -> None:
    """Two joined cliques, one a class."""
    from tui_olg.graph import generators

    with _writing() as out:
        out.write_numbered(*generators.barbell(size, bridge))
