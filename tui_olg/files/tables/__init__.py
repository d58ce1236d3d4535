"""From text to a table of cells, for every kind of file that is one."""
