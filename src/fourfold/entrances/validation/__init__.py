"""Evaluating an estimator without a test set, by refitting it to parts of its rows."""
