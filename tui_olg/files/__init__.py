"""Everything that olg reads from or writes to a file. Each folder rests on those after it.

exports      what olg writes
recordings   recordings, and opening those of older versions
vertices     what is said of a graph's vertices: labels, features, trials and answers
graphs       a graph, in any format
tables       text cut into rows, columns and cells
bytes        a file's bytes, archives and workbooks

Only the modules under a `sniff` guess. They turn the user's `reading_options` into a
`description` of a file, or raise one of the `questions`.
"""
