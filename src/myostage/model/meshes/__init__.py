"""Triangle meshes: reading, tidying and making them."""
