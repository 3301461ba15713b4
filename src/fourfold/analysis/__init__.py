"""What follows from an encoded summary: answers, thresholds, curves, groups and explanations."""
