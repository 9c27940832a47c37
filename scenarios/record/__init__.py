"""Recording a driver: the situations, the opportunities in them, and the files that they go to."""
