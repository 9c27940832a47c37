"""The radial basis function network that says whether a driver wants to overtake."""
