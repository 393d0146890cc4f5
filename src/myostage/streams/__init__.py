"""Sockets to packets and back, one module a protocol."""
