"""What an injured body can still do: its strength, the motions left to it, and how it moves."""
