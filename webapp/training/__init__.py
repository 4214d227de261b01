"""Training runs, scores on frozen test splits, experiments, and the API of the registry."""
