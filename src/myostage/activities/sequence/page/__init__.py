"""Sequences on the stage: building them on the page, and playing them to a patient."""
