"""The Pygame view. It is handed plain data to draw."""
