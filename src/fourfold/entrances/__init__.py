"""The public functions. Each checks its options, has a task read the rows, and returns a result."""
