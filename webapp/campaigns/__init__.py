"""People judging a dataset's frames: cleansing campaigns, and blind rating studies."""
