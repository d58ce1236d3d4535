"""The options about reading files. One left out is None, so that a recording's can stand."""

import click

encoding = click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: UTF-8]")
header = click.option(
    "--header/--no-header", default=None, help="Whether the first row names the columns."
)
VERTEX_ROWS = [
    click.option("--vertices", metavar="FILE", help="A table of things to show for each vertex."),
    click.option("--name-column", metavar="COLUMN", help="Its column of titles, to name them by."),
    click.option("--show", metavar="A,B", help="Its columns to show."),
]
FILES = [
    click.option("--labels", metavar="FILE", help="A table of vertices and their classes."),
    click.option(
        "--label-columns", metavar="VERTEX,CLASS", help="Its columns: names, or positions from 1."
    ),
    click.option(
        "--label-attribute", metavar="NAME", help="Classes from a GraphML, GML or GEXF attribute."
    ),
    click.option("--columns", metavar="SOURCE,TARGET[,WEIGHT]", help="The edge list's columns."),
    header,
    click.option(
        "--delimiter", metavar="NAME", help="comma, tab, semicolon, space, or one character."
    ),
    click.option("--unweighted/--weighted", default=None, help="Give every edge weight 1."),
    click.option(
        "--na",
        metavar="name|missing",
        help="What NA, NaN, NULL and the like mean as a vertex or class.",
    ),
    encoding,
    click.option(
        "--component", metavar="largest|all|N", help="The part to use; all needs a ridge."
    ),
]
