"""Patients, their studies and series, and segmentations of them.

`importing`, `segmenting` and `exporting` are jobs, and run only in a child process.
"""
