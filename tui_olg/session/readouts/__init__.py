"""The figures that the screen, the commands and the library report."""
