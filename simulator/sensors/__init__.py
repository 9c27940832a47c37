"""Realistic sensors: what they can see, and what they report of it."""
