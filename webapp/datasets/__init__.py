"""Versioned training data. Items never change; a version says which it holds, split and tagged."""
