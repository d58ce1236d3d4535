"""The picture of the graph."""
