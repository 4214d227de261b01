"""Scans and label maps on regular grids in RAS millimetres, and the files they come from.

`volume` has the two types and `geometry` their coordinate arithmetic. `inventory` opens
whatever a user brings; only the readers behind it know the formats' quirks.
"""
