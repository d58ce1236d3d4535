"""The framed views of the state. `workspace.py` names and places them."""
