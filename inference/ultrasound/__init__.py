"""Ultrasound: reading, clean-up, compounding, and registration to CT."""
