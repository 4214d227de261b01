"""The reading room: corrections, measurements, resection plans and reports."""
