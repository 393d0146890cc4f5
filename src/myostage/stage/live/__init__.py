"""A live session on the stage: its clip, its page and its demonstration."""
