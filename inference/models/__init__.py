"""Model files and their cards, the bundled weights, and the choice of device."""
