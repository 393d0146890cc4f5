"""Argument parsing and printing. Commands import the engine only once they run."""
