"""Saved episodes: writing them, reading them back, and the ghost car beside them."""
