"""A module for each graph format. A new one also needs its lines in `formats`."""
