"""The one training loop (`loop`), and what it asks of a task (`task`)."""
