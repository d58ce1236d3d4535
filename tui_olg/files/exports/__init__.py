"""The files that olg writes."""
