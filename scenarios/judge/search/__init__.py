"""Hunting a scenario's parameter ranges for failures, and shrinking them."""
