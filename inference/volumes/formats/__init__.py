"""Formats that hold one whole volume behind a short header: NIfTI, NRRD and MetaImage."""
