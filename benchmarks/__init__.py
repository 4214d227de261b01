"""Speed, each figure beside its peer and its target: `python -m benchmarks [NAME ...]`."""
