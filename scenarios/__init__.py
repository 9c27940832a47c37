"""Describe, play and judge scenarios."""
