"""Learning a segmentation model: `task.SegmentationTask`, and the patches that it learns from."""
