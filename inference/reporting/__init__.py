"""A `Case` as a PDF for people and as a table for spreadsheets."""
