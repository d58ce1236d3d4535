"""The table that `--by` prints."""

from typing import Any

from tui_olg.cli import output

MOST_GROUPS = 20


def print_groups(by: str, groups: list[dict[str, Any]], tried: str = "trials") -> None:
    """`tried` is what to call the predictions that were checked."""
    shown = groups[:MOST_GROUPS]
    has_parts = any(group.get("guarantee") is not None for group in shown)
    rows = [[by, "vertices", tried, "mistakes", "wrong", "95% interval"]]
    for group in shown:
        counts = [f"{group[key]:,}" for key in ("vertices", "trials", "mistakes")]
        shares = ["n/a", ""]
        if group["error"] is not None:
            shares = [f"{group['error']:.1%}", f"{group['low']:.1%} to {group['high']:.1%}"]
        rows.append([group["value"] or "(empty)", *counts, *shares])
    if has_parts:
        rows[0].append("of the guarantee")
        for row, group in zip(rows[1:], shown, strict=True):
            row.append(f"{group['guarantee']:,.1f}")
    output.say()
    output.say_table(rows, right=range(1, len(rows[0])), heading=True)
    if len(groups) > MOST_GROUPS:
        output.say(f"and {len(groups) - MOST_GROUPS:,} more, which --json lists")
