"""Campaigns and rating studies over REST, with annotators and raters kept apart from owners."""
