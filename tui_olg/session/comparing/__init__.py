"""Learners and strategies side by side, over many orders."""
