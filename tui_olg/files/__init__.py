"""Everything that olg reads from or writes to a file. Each folder rests on those after it.

exports      what olg writes
recordings   recordings, and opening those of older versions
vertices     what is said of a graph's vertices: labels, features, trials and answers
graphs       a graph, in any format
tables       text cut into rows, columns and cells
bytes        a file's bytes, archives and workbooks

A recording has to read its graph and its features again, so those are read in two steps. Guessing
turns the user's `reading_options` into a `description`, or raises one of the `questions`. Then
`described_graph` or `described_features` reads the file by fixed rules, and imports no `sniff`.

The other tables are guessed at as they are read, with help from the `sniff` modules.
"""
