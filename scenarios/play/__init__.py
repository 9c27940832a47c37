"""The one engine behind the runner and the environments."""
