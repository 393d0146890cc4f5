"""Files to signals and back, one module a format."""
