"""Where people will walk: predictors, the files that they learn from, and their scores."""
