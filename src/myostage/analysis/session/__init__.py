"""Live sources on one clock, through the causal analysis, to whoever listens."""
