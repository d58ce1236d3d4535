"""A module for each graph format. `formats` says which reads a file."""
