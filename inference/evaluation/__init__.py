"""Scoring models on data that they have not learnt from, through the pipeline that users get."""
