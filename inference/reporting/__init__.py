"""A segmentation as a document."""
