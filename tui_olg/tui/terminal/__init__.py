"""The terminal itself: the bytes to and from it, and its signals."""
