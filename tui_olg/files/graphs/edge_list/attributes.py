"""The dicts of attributes that networkx writes after each edge."""

import ast
import re
import warnings
from functools import cache

from tui_olg.files.source import Source

_ATTRIBUTES = re.compile(r"""(?<=[ \t,;])("?)(\{(?:['"].*)?\})\1[ \t]*$""", re.MULTILINE)


def flatten_attributes(source: Source, text: str) -> tuple[str, bool]:
    """Replace networkx's attribute dicts by their weights, and say whether any had one."""
    if "{" not in text:
        return text, False
    weight_in = cache(_weight_attribute)
    try:
        weighted = any(weight_in(match[2]) is not None for match in _ATTRIBUTES.finditer(text))
        missing = "1" if weighted else ""
        return _ATTRIBUTES.sub(lambda match: weight_in(match[2]) or missing, text), weighted
    except SyntaxError as error:
        line = text.count("\n", 0, max(0, text.find(error.msg))) + 1
        raise source.error("the attributes in braces cannot be read", line) from None


def _weight_attribute(attributes: str) -> str | None:
    """The dict is parsed, never evaluated. numpy writes its numbers as np.float64(0.5)."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(attributes, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        node = None
    if not isinstance(node, ast.Dict):
        raise SyntaxError(attributes)
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant) and str(key.value).lower() == "weight":
            written = ast.get_source_segment(attributes, value) or ""
            number = re.sub(r"^(?:np|numpy)\.\w+\((.*)\)$", r"\1", written).strip("'\"")
            # Whatever it is, it has to stay one cell, to be reported as a bad weight.
            return re.sub(r'[\s,;"]', "?", number) or "?"
    return None
