"""A file's bytes: unpacking them, and the containers that hold arrays and sheets."""
