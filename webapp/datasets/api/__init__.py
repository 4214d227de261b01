"""Datasets, their versions and their items over REST."""
