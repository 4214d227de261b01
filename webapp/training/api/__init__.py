"""Tasks, runs, models, scores and experiments over REST."""
