"""Surgical smoke, after LSD3K: `generator` makes paired data, and `desmoker` removes smoke."""
