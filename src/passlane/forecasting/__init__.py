"""Scoring and training pedestrian predictors on users' files."""
