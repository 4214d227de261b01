"""Ultrasound clips, and their places in a CT."""
