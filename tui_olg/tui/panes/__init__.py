"""One pane a file or folder. `layout/workspace.py` names them; `layout/plans.py` places them."""
