"""Ultrasound: reading clips, cleaning them up, compounding sweeps, and placing them in a CT.

`formats` gives a `Clip`. `placing` lays it on a CT and judges the fit, and `overlay` draws it.
"""
