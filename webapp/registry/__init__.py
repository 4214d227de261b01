"""A team's models, and which of them is in use for each task."""
