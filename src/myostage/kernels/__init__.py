"""Compiled numerics on flat arrays. Nothing here allocates, or knows a name or a file."""
