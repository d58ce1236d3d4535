"""Graphs held as arrays: adjacency matrices and edge indices."""
