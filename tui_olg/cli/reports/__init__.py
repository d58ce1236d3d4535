"""The commands' results as text. Each is loaded only by its own command."""
