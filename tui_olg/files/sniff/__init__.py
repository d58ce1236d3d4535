"""From bytes to a description: what a file is, where its table lies, and what the columns hold."""
