"""Predictors with a handful of constants each. Points are complex numbers, so a turn is a product."""
