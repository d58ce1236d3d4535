"""The vertex table."""
