"""Named, timed data, and what is done to it before any model is involved."""
