"""The reading room's API, under the segmentations, series and patients that it is about."""
