"""The stage: what is on it, the messages that describe it, and the server that shares it."""
