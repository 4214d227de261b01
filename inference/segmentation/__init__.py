"""Coarse-to-fine segmentation of one organ and the structures inside it.

`segmenter` applies a model. `datasets` reads labelled scans, and `training` learns a model from
them. Tensors here are indexed [z, y, x]: a canonical Volume's voxels, transposed.
"""
