"""The formats whose vertices and edges carry named attributes."""
