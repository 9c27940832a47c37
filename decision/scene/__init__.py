"""The scene model: the road, how the others move, and what they intend."""
