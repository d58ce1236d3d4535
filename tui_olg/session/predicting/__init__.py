"""Predicting every vertex from labels that are all known beforehand."""
