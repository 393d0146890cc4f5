"""Timed routines of movements: built from slides or steps, and compiled to a motion."""
