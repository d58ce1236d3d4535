"""How a file is read, with nothing left to guess. Recordings hold these: only add fields."""

from dataclasses import dataclass

JSON_LINES, KEY_VALUES = "JSON Lines", "key=value cells"


@dataclass(frozen=True)
class Layout:
    """How text is cut into a table."""

    delimiter: str = ","
    encoding: str | None = None
    titles: int = 0  # rows above the table
    header: bool = False
    header_in_comment: bool = False  # the last comment above the data, as in SNAP's files
    header_lacks_corner: bool = False  # R's write.table gives the row names no heading
    ruled: bool = False  # a row of dashes lies under it, as from SQL or in Markdown
    comments: bool = True  # lines that start with # or % are skipped
    hash_names: bool = False  # but for rows like `#rain,#snow`
    remarks: bool = False  # the `# why` of `a b # why` is dropped
    attributes: bool = False  # networkx's {'weight': 2} becomes a cell
    records: str = ""  # JSON_LINES or KEY_VALUES, where each line names its own cells
    header_repeats: bool = False  # as where files have been joined; such rows are skipped
    last_heading_spans: bool = False  # it stands for all the columns from there on
    footer: int = 0  # lines below the table


@dataclass(frozen=True)
class Description:
    """A graph's file. Columns count from 0."""

    format: str
    layout: Layout = Layout()
    sheet: str | None = None
    network: int = 1  # of several in one file
    is_array: bool = False  # numpy's or JSON's, laid out as `format` says
    columns: tuple[int, ...] = ()  # the source, the target and any weight
    column_titles: str = ""  # the same, as an option gives them
    # Up to version 3, in place of `header_repeats`: a row with these columns' headings is no edge.
    header_again: tuple[int, ...] = ()
    row_names: bool = False  # each row of a matrix or an edge index starts with its name
    match_names: bool = False  # a matrix's rows meet its columns by name, not by position
    first_row: int | None = None  # the first vertex, where an adjacency list's rows are unnamed
    lists_in_cells: bool = False  # an adjacency list's neighbours share one cell
    name_attribute: str | None = None
    weight_attribute: str | None = None
    character_codes: bool = False  # &#34; in a Pajek label is a quote
    weighted: bool = True
    distances: bool = False
    sum_repeats: bool = False
    bipartite: bool = False
    missing: tuple[str, ...] = ()  # what stands for no vertex, besides an empty cell
    fill_down: bool = False  # an empty end repeats the one above
    exact_names: bool = False
    merge_names: bool = False


@dataclass(frozen=True)
class FeatureDescription:
    """A file of features. With no `vertex_column`, its rows go to the vertices by number."""

    layout: Layout = Layout()
    sheet: str | None = None
    vertex_column: int | None = None
    shift: int = 0
    by_id: bool = False
    exact_names: bool = False
    merge_names: bool = False
    left_out: tuple[int, ...] = ()
