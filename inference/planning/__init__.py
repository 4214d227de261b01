"""Resection planning: `Cuts` in a `Liver` give a `Specimen`, which `assess` measures."""
