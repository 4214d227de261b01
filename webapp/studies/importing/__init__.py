"""Uploads become patients, studies and series. All is read first, then written in one go."""
