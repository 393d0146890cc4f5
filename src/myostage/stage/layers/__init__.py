"""Peeling the body's layers, and cutting a section through them."""
