"""The input rules. They run once, on the distinct values of a summary, and yield its `Encoding`."""
