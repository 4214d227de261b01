"""Lay ultrasound on a CT by their likeness: search widely, refine the best, and judge the fit.

The likeness is after Wein et al.'s LC² (2008): how much of each small patch of ultrasound some
mix of the CT's values and its edges explains. All work is on the grid of the compounded echoes,
indexed as z (across the frames), y (depth) and x. A "move" maps that grid onto itself.
"""
