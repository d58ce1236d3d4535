"""Guessing where a table lies in its file, and which of its columns holds the classes."""
