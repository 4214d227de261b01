"""Scans in and results out without a click.

In: `watching` a folder, `receiving` by DICOM, and `dicomweb`. Out: `publishing` writes a result
as DICOM and queues a job for each destination, which `delivering` runs.
"""
