"""Labelled scans in a folder. `layouts.open_dataset` reads the layouts that the field uses."""
