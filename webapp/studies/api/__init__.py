"""The REST API for patients, studies, series and segmentations."""
