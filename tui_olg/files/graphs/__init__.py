"""A graph's file: `sniff` describes it, and `described_graph` reads it in one of the `formats`."""
