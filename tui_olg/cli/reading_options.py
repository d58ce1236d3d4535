"""The options about reading files. One left out is None, so that a recording's can stand."""

import click

encoding = click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: UTF-8]")
header = click.option(
    "--header/--no-header", default=None, help="Whether the first row names the columns."
)
sheet = click.option("--sheet", metavar="NAME", help="The sheet to read of an .xlsx workbook.")
unknown = click.option("--unknown", metavar="VALUE", help="What marks no label, such as -1.")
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
        "--label-attribute", metavar="NAME", help="Classes from an attribute in the graph's file."
    ),
    click.option("--label-sheet", metavar="NAME", help="The labels' sheet in a workbook."),
    click.option(
        "--label-shift", type=int, metavar="N", help="Add N to the labels' vertex numbers."
    ),
    unknown,
    click.option(
        "--trial-columns", metavar="VERTEX[,CLASS]", help="The columns of a --trials list."
    ),
    click.option(
        "--format",
        metavar="NAME",
        help="The graph's format, if in doubt: edge-list, adjacency-list, matrix, metis and more.",
    ),
    sheet,
    click.option("--columns", metavar="SOURCE,TARGET[,WEIGHT]", help="The edge list's columns."),
    header,
    click.option(
        "--delimiter", metavar="NAME", help="comma, tab, semicolon, space, or one character."
    ),
    click.option("--unweighted/--weighted", default=None, help="Give every edge weight 1."),
    click.option(
        "--repeats-as", metavar="max|sum", help="A repeated edge's weight.  [default: max]"
    ),
    click.option(
        "--bipartite/--no-bipartite", default=None, help="The two ends are two kinds of vertex."
    ),
    click.option(
        "--hash-names/--no-hash-names", default=None, help="Rows that start like #tag are edges."
    ),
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
