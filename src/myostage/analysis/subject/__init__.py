"""Fits a generic model to a person: size, mass and markers."""
