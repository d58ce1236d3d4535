"""Guessing what a graph's file means: from bytes to a description, or to a question."""
