"""Road and map, world state, dynamics, collisions and the view."""
