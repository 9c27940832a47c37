"""From the world to the tracks that the ego decides on."""
