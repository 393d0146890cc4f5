"""Injuring the body on the stage, and seeing what it can still do."""
