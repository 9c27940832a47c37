"""Scenario files, and the tables that they are lowered to."""
