"""A graph's file: `sniff` describes it, and `formats` read it as described."""
