"""Who saw, changed, exported or deleted which patient's data."""
