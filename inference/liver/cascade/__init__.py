"""Chapter 3 of the HoloLens thesis: the baseline that Viscera's own segmentation is held against.

`stages` is the method: a liver network, a crop, a lesion network, a `detector` and a random
`field`. `task` trains its three `networks`, and `tuning` then chooses the values that the thesis
leaves out. `kmeans` is the thesis's first attempt. Tensors are indexed [z, y, x].
"""
