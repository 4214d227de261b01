"""Resection plans: what is taken, and what is left."""
