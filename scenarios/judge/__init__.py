"""What an episode came to, and whether that is good enough."""
