"""Corrections, resection plans and reports."""
