"""Tables with no header, whose every line names its own cells: JSON Lines, and key=value."""

import json
import re
from functools import cache
from typing import Any, NamedTuple

from tui_olg.base.memory import require_memory
from tui_olg.base.progress import report
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import JSON_LINES, Layout
from tui_olg.files.reading_options import SPACES
from tui_olg.files.tables.rows import first_lines, is_data

Record = dict[str, str]
# Numbers stay as they are written, since they may be names.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class RecordColumns(NamedTuple):
    """`keys` are in the order in which they first come. A line that lacks one has an empty cell."""

    keys: list[str]
    columns: list[list[str]]
    lines: list[int]


def read_records(source: Source, text: str, layout: Layout) -> RecordColumns:
    records, lines = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if number % 50_000 == 0:
            report("reading")
        if not is_record(line):
            continue
        if layout.records == JSON_LINES:
            record = json_record(line)
        else:
            record = dict(key_values(line, layout.delimiter))
        if record is None:
            raise source.error("this is not one JSON object, as the other lines are", line=number)
        records.append(record)
        lines.append(number)
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not keys:
        raise source.error("the file is empty, apart from comments")
    require_memory(8 * len(keys) * len(records), f"reading {source.name}", "use fewer keys")
    columns = [[record.get(key, "") for record in records] for key in keys]
    return RecordColumns(keys, columns, lines)


def is_record(line: str) -> bool:
    """Whether it is neither blank nor a comment, of a table's kind or of JavaScript's."""
    return is_data(line) and not line.startswith("//")


def first_records(text: str) -> list[str]:
    return list(filter(is_record, first_lines(text)))


def json_record(line: str) -> Record | None:
    """The cells of one JSON object, or None if the line is anything else."""
    try:
        value = _DECODER.decode(line)
        if not isinstance(value, dict):
            return None
        record = _flattened(value)
    except (ValueError, RecursionError):
        return None
    if "\\u" in line and _NOT_TEXT.search("".join([*record, *record.values()])):
        return None
    return record


def _flattened(item: dict[str, Any]) -> Record:
    """The id in {"source": {"id": 7}} has the key `source.id`."""
    record = {}
    for key, value in item.items():
        if isinstance(value, str):
            record[key] = value
        elif isinstance(value, dict):
            record |= {f"{key}.{inner}": cell for inner, cell in _flattened(value).items()}
        else:
            record[key] = _cell(value)
    return record


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    return value if isinstance(value, str) else json.dumps(value)


def key_values(line: str, delimiter: str) -> list[tuple[str, str]]:
    """Each cell's key and value. One with no key goes by its position from 1."""
    cells = []
    for position, (key, quoted, bare) in enumerate(_cell_pattern(delimiter).findall(line), 1):
        cells.append((key or str(position), quoted.replace('\\"', '"') or bare))
    return cells


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    gap = r"\s" if delimiter == SPACES else re.escape(delimiter)
    key, quoted = r"([A-Za-z_][\w.-]*)=(?!=)", r'"((?:[^"\\]|\\.)*+)"'
    return re.compile(rf"(?![\s{gap}])(?=.)(?:{key})?(?:{quoted}|([^{gap}]*))")
