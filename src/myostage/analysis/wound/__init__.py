"""A penetrating wound: its profile, and what its track does to muscle, bone and fat."""
