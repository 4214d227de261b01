"""Images and video, in and out, as upright 8-bit RGB. Importable without torch.

`filtering` passes them through a filter, and `collection` reads a folder of them as a dataset.
"""
