"""A reader for each format, from a description to edges."""
