"""Injuries as plain data, what they do to a model, and the strength that remains."""
