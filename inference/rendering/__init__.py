"""Volume rendering: one WGSL shader, run by wgpu on a GPU or, through Mesa, on the CPU.

`caster.RayCaster` draws a scan as a `look.Look` says, from any `camera.View`. World space is the
patient's: RAS millimetres.
"""
