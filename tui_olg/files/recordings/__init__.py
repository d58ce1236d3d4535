"""Recordings: their lines, appending to one safely, and opening those of older versions."""
