"""Models: files are read into an editable `ModelSpec`, which is built into an immutable `Model`."""
