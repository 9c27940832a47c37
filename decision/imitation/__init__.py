"""Learning from one driver: their files, their overtaking and their following."""
