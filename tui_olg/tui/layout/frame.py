"""What lies around and over the panes: the header, the footer and the dialog."""

from textual.geometry import Region, Size

from tui_olg.tui.dialogs.boxes import Dialog
from tui_olg.tui.drawing.ink import Line
from tui_olg.tui.layout.workspace import place
from tui_olg.tui.panes.base import Lines

BOTTOM_ROWS = 2  # a longer notice lies over the panes rather than moving them
LOWEST_PANE = 3
DIALOG_TOP = 2
DIALOG_SIDES, DIALOG_ENDS = 4, 2  # its border and padding


class Frame:
    def __init__(self) -> None:
        self._top = Lines("top")
        self._bottom = Lines("bottom")
        self._box = Lines("dialog")
        self.widgets = self._top, self._bottom, self._box

    def show_lines(self, top: list[Line], bottom: list[Line], noted: int, size: Size) -> Region:
        """Returns the area that is left for the panes. They make room for `noted` more rows."""
        width, height = size
        place(self._top, Region(0, 0, width, len(top)))
        self._top.show(top, width)
        place(self._bottom, Region(0, height - len(bottom), width, len(bottom)))
        self._bottom.show(bottom, width)
        return Region(0, len(top), width, max(LOWEST_PANE, height - len(top) - BOTTOM_ROWS - noted))

    def show_dialog(self, dialog: Dialog | None, size: Size) -> None:
        if dialog is None:
            place(self._box, None)
            return
        outer = min(size.width, dialog.widest + DIALOG_SIDES)
        inner = outer - DIALOG_SIDES
        most_rows = max(1, size.height - DIALOG_TOP - DIALOG_ENDS - BOTTOM_ROWS)
        lines = dialog.draw(inner, most_rows)
        left = (size.width - outer) // 2
        place(self._box, Region(left, DIALOG_TOP, outer, len(lines) + DIALOG_ENDS))
        self._box.caption(dialog.title, dialog.hint)
        self._box.show(lines, inner)
