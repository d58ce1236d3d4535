"""Boxes that take the keyboard."""
